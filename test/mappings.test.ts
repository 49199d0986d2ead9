import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  createFolder,
  eventually,
  INSTALL_MS,
  postgresUrl,
  startHub,
  startPostgres,
  tahini,
} from '@tahini/testing';

let db, hub;

const straight = (to, field = to) => ({ to, parts: [{ field }] });
const people = {
  _id: 'people',
  type: 'mapping',
  from: { system: 'db', table: 'staff' },
  to: { system: 'db', table: 'users', key: ['site', 'login'] },
  fields: [straight('site'), straight('login', 'mail'), straight('phone')],
};
const withFields = (...fields) => ({ ...people, fields });

beforeAll(async () => {
  db = await startPostgres();
  await db.query(`
    create table staff (id int primary key, site text, mail text, phone text, grade text);
    insert into staff values (1, 'a', 'ann', '11', 'x'), (2, 'a', 'bob', '22', 'y'), (3, 'b', 'cat', null, 'x');
    create table users (site text, login text, phone text, level text, note text, role text default 'new', primary key (site, login));
    insert into users values ('a', 'ann', 'old', null, 'theirs', 'boss'), ('c', 'dan', null, null, 'only here', 'new');`);
  hub = await startHub({
    configs: [{ _id: 'db', ...db.system }],
    files: { 'mappings/people.conf.json': JSON.stringify(people) },
  });
}, INSTALL_MS);

afterAll(async () => {
  for (const each of [hub, db]) await each?.[Symbol.asyncDispose]();
});

const save = (config) =>
  hub.query('mutation ($id: ID!, $text: String!) { updateMapping(id: $id, text: $text) { id } }', {
    id: config._id,
    text: JSON.stringify(config),
  });
const create = (config) =>
  hub.query('mutation ($text: String!) { createMapping(text: $text) { id } }', {
    text: JSON.stringify(config),
  });
async function createPipes(id) {
  const mutation = 'mutation ($id: ID!) { createMappingPipes(id: $id, isManual: false) { pipes { id } } }';
  return (await hub.query(mutation, { id })).createMappingPipes.pipes.map((pipe) => pipe.id);
}
const seeUsers = (...rows) =>
  eventually(async () =>
    expect(
      (await db.query('select * from users order by 1, 2')).map((row) => Object.values(row).join()),
    ).toEqual(rows),
  );

test('the pipes of a mapping keep a table in step, and leave alone what is not mapped', async () => {
  expect(await createPipes('people')).toEqual(['db-staff', 'people', 'db-users-push']);
  await seeUsers('a,ann,11,,theirs,boss', 'a,bob,22,,,new', 'b,cat,,,,new', 'c,dan,,,only here,new');

  await db.query(`update staff set phone = null where id = 1;
    update staff set mail = 'rob' where id = 2; delete from staff where id = 3`);
  await hub.run('db-staff');
  await seeUsers('a,ann,,,theirs,boss', 'a,rob,22,,,new', 'c,dan,,,only here,new');
});

test('a row stays when its key passes from one source record to another', async () => {
  await db.query(`delete from staff where id = 2; insert into staff values (0, 'a', 'rob', '33', 'y')`);
  await hub.run('db-staff');
  await seeUsers('a,ann,,,theirs,boss', 'a,rob,33,,,new', 'c,dan,,,only here,new');
});

test('a changed mapping starts its pipe over, and a new field reaches the table', async () => {
  await save(
    withFields(...people.fields, { ...straight('level', 'grade'), remappings: [{ from: 'x', to: '1' }] }),
  );
  await seeUsers('a,ann,,1,theirs,boss', 'a,rob,33,y,,new', 'c,dan,,,only here,new');
});

test('a change that would break its pipes, or lose rows, is refused', async () => {
  await expect(save({ ...people, to: { ...people.to, key: ['login'] } })).rejects.toThrow(
    'finds rows by site, login',
  );
  await expect(save({ ...people, to: { ...people.to, key: ['login', 'site'] } })).rejects.toThrow(
    'would delete the rows of the old ones',
  );
  await expect(save(withFields(straight('site')))).rejects.toThrow('Nothing fills the key "login".');
  await expect(hub.query('mutation { deleteMapping(id: "people") }')).rejects.toThrow(
    'There is no mapping "people".',
  );
  await expect(createPipes('people')).rejects.toThrow('already runs');
});

test('pipes need a key, and share a picker', async () => {
  const other = { ...people, _id: 'other', to: { system: 'db', table: 'users' } };
  await create(other);
  await expect(createPipes('other')).rejects.toThrow('no key');
  await save({ ...other, to: { dataset: 'phones' } });
  expect(await createPipes('other')).toEqual(['db-staff', 'other']);
  await eventually(async () =>
    expect((await hub.live('phones')).map(({ _id }) => _id).sort()).toEqual(['0', '1']),
  );
});

test('a record that was deleted before the mapping began deletes no row', async () => {
  await db.query(`create table logins (login text primary key); insert into logins values ('cat')`);
  const to = { system: 'db', table: 'logins', key: ['login'] };
  await create({ ...withFields(straight('login', 'mail')), _id: 'late', to });
  await createPipes('late');
  const see = (...logins) =>
    eventually(async () =>
      expect((await db.query('select login from logins order by 1')).map(({ login }) => login)).toEqual(
        logins,
      ),
    );
  await see('ann', 'cat', 'rob');
  expect((await hub.query('{ dataset(id: "late") { deletedCount } }')).dataset.deletedCount).toBe(0);
});

test('a preview finds gaps in the sample, and goes on past a field with an error', async () => {
  const draft = {
    ...withFields(
      straight('site'),
      { to: 'bad', parts: [{ field: 'mail', regex: '(?=a)' }] },
      { to: 'short', parts: [{ field: 'mail', regex: '^r(.)', format: '$1' }] },
      { ...straight('level', 'grade'), remappings: [{ from: 'x', to: '1' }] },
    ),
    _id: 'draft',
    to: { dataset: 'out', key: ['site'] },
  };
  const query = `query ($text: String!) { previewMapping(text: $text) {
    sampled findings { path code } fields { field } gaps { field kind count examples } } }`;
  expect((await hub.query(query, { text: JSON.stringify(draft) })).previewMapping).toEqual({
    sampled: 2,
    findings: [{ path: 'fields[1].parts[0].regex', code: 'invalid-regex' }],
    fields: [{ field: 'site' }, { field: 'short' }, { field: 'level' }],
    gaps: [
      { field: 'short', kind: 'UNMATCHED', count: 1, examples: ['ann'] },
      { field: 'short', kind: 'EMPTY', count: 1, examples: [] },
      { field: 'level', kind: 'UNCOVERED', count: 1, examples: ['y'] },
      { field: 'site', kind: 'REPEATED', count: 1, examples: ['a'] },
    ],
  });
});

test('a mapping is downloaded and uploaded with the project', async () => {
  await using folder = await createFolder({});
  const sync = (command) => tahini([command, folder.path, '--node', hub.url, '--jwt', hub.token]);
  expect(await sync('download')).toMatchObject({ status: 0 });
  const file = join(folder.path, 'mappings/other.conf.json');
  const config = JSON.parse(await readFile(file, 'utf8'));
  await writeFile(file, JSON.stringify({ ...config, name: 'Phones' }));
  expect(await sync('upload')).toMatchObject({ status: 0 });
  const { mapping, configChanges } = await hub.query(
    '{ mapping(id: "other") { name } configChanges(kind: MAPPING, configId: "other") { origin } }',
  );
  expect([mapping.name, ...configChanges.map(({ origin }) => origin)]).toEqual([
    'Phones',
    'UPLOAD',
    'EDIT',
    'EDIT',
  ]);
});

test('check and test read the mappings of a project, with namespaces on', async () => {
  const mapping = {
    _id: 'm',
    type: 'mapping',
    from: { dataset: 'in' },
    to: { dataset: 'out', key: ['code'] },
  };
  const files = (fields) => ({
    'node-metadata.conf.json': { _id: 'node', type: 'metadata', namespaced_identifiers: true },
    'test-env.json': { site: 'vik' },
    'mappings/m.conf.json': { ...mapping, fields },
    'pipes/all.conf.json': [
      { _id: 'in', type: 'pipe', source: { type: 'embedded', entities: [{ _id: '1', no: 7 }] } },
      {
        _id: 'out',
        type: 'pipe',
        source: { type: 'dataset', dataset: 'in' },
        transform: { type: 'mapping', mapping: 'm' },
        parameters: { dash: '-' },
        sink: { type: 'http_endpoint' },
      },
    ],
    'expected/out.test.json': {},
    'expected/out.json': [{ _id: 'vik-7', code: 'vik-7' }],
  });
  await using good = await createFolder(
    files([{ to: 'code', parts: [{ constant: '$ENV(site)$ENV(dash)' }, { field: 'no' }] }]),
  );
  expect(await tahini(['test', good.path, '--postgres', postgresUrl()])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1 passed'),
  });

  const parts = [{ field: 'no', regex: '(a)', format: '$2' }];
  await using bad = await createFolder(files([{ to: 'code', parts }, straight('code')]));
  const findings = JSON.parse((await tahini(['check', bad.path, '--json'])).stdout);
  expect(
    findings
      .filter(({ severity }) => severity === 'error')
      .map(({ file, code }) => `${file} ${code}`)
      .sort(),
  ).toEqual([
    'mappings/m.conf.json repeated-field',
    'mappings/m.conf.json unknown-group',
    'pipes/all.conf.json invalid-mapping',
  ]);
});
