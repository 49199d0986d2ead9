import { once } from 'node:events';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { answering, batchesOf, inPieces, problemOf, read, serve } from '../../test/harness';
import { csvSource } from './source';

const readIn = (size, content, config, context) =>
  read(
    csvSource,
    { url: 'a.csv', primary_key: 'id', ...config },
    { files: { read: () => inPieces(content, size) }, ...context },
  );

/** Reads the file whole and byte by byte, which must come to the same. */
async function csv(content, config = {}, context = {}) {
  const [byByte, whole] = await Promise.allSettled([
    readIn(1, content, config, {}),
    readIn(Infinity, content, config, context),
  ]);
  expect(byByte).toEqual(whole);
  if (whole.status === 'rejected') throw whole.reason;
  return whole.value;
}

async function logOf(content, config = {}) {
  const log = [];
  await csv(content, config, { log: (line) => log.push(line) });
  return log;
}

const clean = [
  { _id: '1', id: '1', name: 'Bodø, north', docks: '12' },
  { _id: '2', id: '2', name: 'Oslo' },
];
const plain = 'id,name,docks\n1,"Bodø, north",12\n2,Oslo,\n';
const semicolons = 'id;name;docks\n1;Bodø, north;12\n2;Oslo;\n';
const names = ['id', 'name', 'docks'];

test.each([
  ['nothing odd', plain],
  ['a byte-order mark and quoted names', `\uFEFF${plain.replace('id,name', '"id","name"')}`],
  ['CRLF', plain.replaceAll('\n', '\r\n')],
  ['mixed line ends and none at the end', 'id,name,docks\r\n1,"Bodø, north",12\r2,Oslo,'],
  ['semicolons', semicolons],
  ['tabs', semicolons.replaceAll(';', '\t')],
  ['pipes', semicolons.replaceAll(';', '|')],
  ['a sep= line', `sep=^\r\n${semicolons.replaceAll(';', '^')}`],
  ['a quoted sep= line', `\uFEFF"sep=;"\r\n${semicolons}`],
  ['empty rows', `\n,,\n${plain.replaceAll('\n', '\n\n ,,,,\n')}`],
  ['a title', `Stations, May\nMade by "Ann"\n\n${plain}`],
  ['a padded title that is the name of the key', `ID;;\n;;\n${semicolons}`],
  ['spaces and capitals in the key', plain.replace('id,name', ' ID , name ')],
  ['a space after each comma', 'id, name, docks\n1, "Bodø, north", 12\n2, Oslo, \n'],
  ['a space after each comma but before a quote', 'id, name, docks\n1,"Bodø, north", 12\n2, Oslo, \n'],
  ['empty columns to the right', plain.replaceAll('\n', ',,\n')],
  ['a short row', plain.replace('Oslo,', 'Oslo')],
  ['the header again', plain.replace('2,Oslo', 'id,name,docks\n2,Oslo')],
])('a file with %s reads like a clean one', async (_, content) => {
  expect(await csv(content)).toEqual(clean);
});

test.each([
  [{ delimiter: '::' }, semicolons.replaceAll(';', '::')],
  [{ delimiter: ';', dialect: 'excel' }, semicolons],
  [{ dialect: 'excel_tab' }, semicolons.replaceAll(';', '\t')],
  [{ has_header: false, field_names: names }, semicolons.replace(/.*\n/, '')],
  [{ has_header: false, field_names: names }, semicolons.replace(/.*/, 'sep=;')],
  [{ field_names: names }, semicolons.replace(/.*/, 'Nr;Navn;Navn')],
  [{ field_names: names }, `Stations\n${semicolons}`],
  [{ encoding: 'utf-8-sig' }, `\uFEFF${plain}`],
  [{ encoding: 'UTF_8' }, plain],
  [{ encoding: 'latin-1' }, Buffer.from(plain, 'latin1')],
  [{ encoding: 'iso8859_15' }, Buffer.from(plain, 'latin1')],
  [{ encoding: 'utf-16' }, Buffer.from(`\uFEFF${plain}`, 'utf16le')],
  [{}, Buffer.from(`\uFEFF${plain.replace(/,(?! )/g, '\t')}`, 'utf16le')],
  [{}, Buffer.from(`\uFEFF${plain}`, 'utf16le').swap16()],
  [{ encoding: 'cp1252' }, Buffer.from(plain, 'latin1')],
  [{ encoding: 'cp865' }, Buffer.from(plain.replace('ø', '\x9B'), 'latin1')],
  [{ encoding: 'utf-16-be' }, Buffer.from(`\uFEFF${plain}`, 'utf16le').swap16()],
  [{ encoding: 'utf_16_be' }, Buffer.from(plain, 'utf16le').swap16()],
])('%j is honoured', async (config, content) => {
  expect(await csv(content, config)).toEqual(clean);
});

describe('a cell stays as it is written:', () => {
  test.each(['0047', '3E2', 'NA', 'null', ' padded ', '24" screen', '"Best" shop', 'a\0b', '\uFFFD'])(
    '%j',
    async (cell) => {
      expect(await csv(`id,value\n1,${cell}\n`, cell === '\uFFFD' ? { encoding: 'utf-8' } : {})).toEqual([
        { _id: '1', id: '1', value: cell },
      ]);
    },
  );

  test('in cp1252', async () => {
    const content = Buffer.from('id\n\x80 \x93Bod\xf8\x94', 'latin1');

    expect(await csv(content, { encoding: 'cp1252' })).toMatchObject([{ id: '€ “Bodø”' }]);
  });

  test('whatever it holds, however the file is laid out and cut', async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'a ø😀",;\t|\r\n'), maxLength: 8 });
    const property = fc.asyncProperty(
      fc.array(fc.tuple(cell, cell), { maxLength: 70, size: 'max' }),
      fc.constantFrom(',', ';', '\t', '|'),
      fc.constantFrom('\n', '\r\n', '\r'),
      fc.integer({ min: 1, max: 300 }),
      async (rows, delimiter, lineEnd, size) => {
        const quote = (text) =>
          /["\r\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
        const table = [['a', 'id', 'b'], ...rows.map(([a, b], id) => [a, `${id}`, b])];
        const content = table.map((cells) => cells.map(quote).join(delimiter)).join(lineEnd);
        const entities = await readIn(size, content, { preserve_empty_strings: true }, {});

        expect(entities.map(({ a, b }) => [a, b])).toEqual(rows);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test('across the pieces of a large download', async () => {
    const text = 'ø'.repeat(500);
    await using api = await serve(
      answering(`id,text\n${Array.from({ length: 5000 }, (_, id) => `${id},${text}\n`).join('')}`),
    );
    const entities = await read(
      csvSource,
      { url: 'a.csv', primary_key: 'id' },
      { system: { base_url: api.url } },
    );

    expect(entities.filter((entity) => entity.text === text)).toHaveLength(5000);
  });
});

describe('columns', () => {
  test('of a composite key give distinct ids', async () => {
    const entities = await csv('a,b\n4,56\n45,6\na:b,c\na,b:c\nd,\n', { primary_key: ['a', 'b'] });

    expect(entities.map(({ _id }) => _id)).toEqual(['4:56', '45:6', 'a\\:b:c', 'a:b\\:c', 'd:']);
  });

  test.each([
    [{ whitelist: ['name'] }, { _id: '2', name: 'Oslo' }],
    [
      { whitelist: ['id', 'name'], blacklist: ['NAME'] },
      { _id: '2', id: '2' },
    ],
    [
      { blacklist: ['id'], preserve_empty_strings: true },
      { _id: '2', name: 'Oslo', docks: '' },
    ],
  ])('are chosen by %j', async (config, entity) => {
    expect((await csv(plain, config))[1]).toEqual(entity);
  });

  test('that the pipe does not need are left out', async () => {
    const [entity] = await readIn(Infinity, plain, {}, { fields: (name) => name === 'docks' });

    expect(entity).toEqual({ _id: '1', docks: '12' });
  });

  test('may have any name, and the key still gives the _id', async () => {
    const [entity] = await csv(',id,ID,_id,__proto__\n0,1,2,3,4\n');

    expect(JSON.stringify(entity)).toBe('{"_id":"1","":"0","id":"1","ID":"2","__proto__":"4"}');
  });

  test('with no rows are an empty read', async () => {
    expect(await csv('id,name\n')).toEqual([]);
  });

  test('must be named if there is no header', () => {
    const { error } = csvSource.config.safeParse({ url: 'a', primary_key: 'id', has_header: false });

    expect(error.issues).toMatchObject([{ path: ['field_names'] }]);
  });
});

test.each([
  ['id,phone,phone\n1,2,3', {}, 'a.csv:1: More than one column is named "phone".'],
  ['Id,ID\n1,2', {}, 'a.csv:1: More than one column is named "id".'],
  ['Title\nidd;name\n1;a', {}, /^a.csv:2: There is no column "id".*"idd", "name". Did you mean "idd"\?/],
  ['field,type\nid,text\nname,text', {}, 'a.csv:1: There is no column "id"'],
  [semicolons, { auto_dialect: false }, /There is no column "id".*"delimiter"/],
  [semicolons, { dialect: 'excel' }, /There is no column "id".*"delimiter"/],
  ['<html>\n"Log in', {}, 'There is no column "id"'],
  ['id,name\n1,a\n ,b', {}, 'a.csv:3: The row has no value for its key, "id".'],
  ['id,name\r\n1,"a\r\nb"\r\n\r\n2,"c\nd",e', {}, 'a.csv:5: The row has 3 cells, but there are 2 columns.'],
  ['id,name,\n1,Smith, Ann', {}, 'a.csv:2: Column 3 has a value, but no name'],
  ['id,name\n1,a\n2,"b\n3,c\n', {}, 'a.csv:3: A quote opens'],
  ['id,name\n1,"a\n2,"b"\n3,c\n', {}, 'a.csv:2: A quote opens'],
  ['"id,name\n1,a\n', {}, 'a.csv:1: A quote opens'],
  ['1;2,5\n2;3,5', { has_header: false, field_names: ['id', 'price'] }, 'Either "," or ";" could separate'],
  ['Title\nNr,Navn\n1,a', { field_names: ['id', 'name'] }, 'unclear which row is the header'],
  [Buffer.from(plain, 'latin1'), {}, 'not valid in the "encoding" "utf-8"'],
  [Buffer.from('id\nø').subarray(0, -1), {}, 'not valid in the "encoding" "utf-8"'],
  [Buffer.from('id,name\n1,a', 'utf16le'), {}, 'Set "encoding"'],
  [`\uFEFF${plain}`, { encoding: 'latin-1' }, 'Set "encoding"'],
  ['id\n\uFFFD', {}, 'If the text really holds U+FFFD, set "utf-8"'],
  [plain, { encoding: 'klingon' }, 'The "encoding" "klingon" is not one'],
  ['', {}, 'a.csv: It is empty'],
  ['\uFEFF\r\n \n', {}, 'a.csv: It is empty'],
  ['sep=;\n', {}, 'a.csv: It is empty'],
  ['', { has_header: false, field_names: ['id'] }, 'a.csv: It is empty'],
])('fault %# is named', async (content, config, message) => {
  expect((await problemOf(csv(content, config))).message).toMatch(message);
});

test.each([
  [plain, {}, []],
  [`Stations\n${plain}`, {}, ['The header is on line 2']],
  [`${plain}(2 rows)\nEnd\n`, {}, ['Line 4 has 1 of 3 cells']],
  [`${plain}Total,,12\n`, {}, ['Line 4 has the key "Total"']],
  [plain, { blacklist: ['dock'] }, ['"blacklist" has "dock", which is not a column. Did you mean "docks"?']],
  [Buffer.from(plain, 'latin1'), { decode_error_strategy: 'replace' }, ['replaced with U+FFFD']],
])('the log tells of oddity %#', async (content, config, lines) => {
  expect(await logOf(content, config)).toEqual(lines.map((line) => expect.stringContaining(line)));
});

test('a quote that is never closed does not swallow an endless file', async () => {
  async function* endless() {
    yield Buffer.from('id,name\n1,"');
    for (const piece = Buffer.alloc(2 ** 20, 'a'); ;) yield piece;
  }
  const problem = await problemOf(readIn(0, '', {}, { files: { read: endless } }));

  expect(problem).toMatchObject({ code: 'csv-row-too-large', at: { line: 2 } });
});

test('rows arrive before the download ends, and a fault in the header hangs up', async () => {
  const closed = [];
  await using api = await serve((_, response) => {
    closed.push(once(response, 'close'));
    response.write(`id\n${'1\n'.repeat(100)}`);
  });
  const batches = batchesOf(csvSource, { url: api.url, primary_key: 'id' });

  expect((await batches.next()).value[0]).toEqual({ _id: '1', id: '1' });
  await batches.return();
  await problemOf(read(csvSource, { url: api.url, primary_key: 'key' }));
  await Promise.all(closed);
});
