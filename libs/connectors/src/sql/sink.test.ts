import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { encode } from '@tahini/entity';
import { eventually } from '@tahini/testing';
import { connect, problemOf, read, systemContext } from '../../test/harness';
import { holdTimers } from '../../test/held-timers';
import { sqlServers } from '../../test/sql-servers';
import { sqlSink } from './sink';
import { sqlSource } from './source';

const { postgres, mariadb, all } = sqlServers();
const int = { type: 'integer', min_value: -100_000, max_value: 100_000 };
const short = { type: 'string', max_size: 20 };

/** A sink that stays open, as in a run that goes on after a failure. */
async function openSink(server, config, more = {}, context = systemContext()) {
  const system = connect(server.system, context);
  const { signal } = new AbortController();
  const sender = await sqlSink.open(sqlSink.config.parse(config), {
    system,
    signal,
    pipeId: 'pipe',
    log: () => {},
    ...more,
  });
  return Object.assign(sender, { [Symbol.asyncDispose]: () => sender.close() });
}

describe.each(all)('$name', (server) => {
  test('of several changes to a key in one batch, the last counts', async () => {
    const table = await server.create({ id: short, n: int }, [{ id: 'gone', n: 0 }]);

    await server.write({ table }, [
      [
        { id: 'k', n: 1 },
        { id: 'k', _deleted: true },
        { id: 'k', n: 2 },
        { id: 'gone', n: 1 },
        { id: 'gone', _deleted: true },
        { id: 'never', _deleted: true },
        { id: 'K', n: 3 },
      ],
    ]);

    expect(await server.read({ table })).toMatchObject([
      { id: 'K', n: 3 },
      { id: 'k', n: 2 },
    ]);
  });

  test('odd names are created, written and read as they are', async () => {
    const row = { group: 1, unitPrice: 2, 'net %': 3, "a?'`:1 $1 @1": 4 };
    const columns = Object.fromEntries(Object.keys(row).map((name) => [name, { ...int, index: true }]));
    await server.create(columns, [row], 'Order');

    expect(await server.read({ table: 'Order' })).toEqual([{ _id: '1', ...row }]);
  });

  test('the keys (4, 56) and (45, 6) are two rows, and deleting one leaves the other', async () => {
    const table = await server.create({ a: int, b: { ...int, primary_key: true } }, [
      { a: 4, b: 56 },
      { a: 45, b: 6 },
      { a: 4, b: 6 },
    ]);
    expect((await server.read({ table })).map(({ _id }) => _id)).toEqual(['45:6', '4:56', '4:6']);

    await server.write({ table }, [
      [
        { a: 4, b: 56, _deleted: true },
        { a: 45, b: 6 },
      ],
    ]);

    expect((await server.read({ table })).map(({ _id }) => _id)).toEqual(['45:6', '4:6']);
  });

  test('1,000 entities with 70 columns go in one batch', async () => {
    const names = Array.from({ length: 70 }, (_, n) => `c${n}`);
    const rows = Array.from({ length: 1000 }, (_, n) =>
      Object.fromEntries(names.map((name, at) => [name, n + at])),
    );
    const table = await server.create(Object.fromEntries(names.map((name) => [name, int])), rows);

    const found = await server.read({ table });
    expect(found.sort((a, b) => a.c0 - b.c0)).toEqual(rows.map((row) => ({ _id: String(row.c0), ...row })));
  });

  test('every digit arrives, and a big key is told from its neighbour', async () => {
    const table = await server.create({
      id: 'integer',
      price: { type: 'decimal', precision: 30, scale: 8 },
      until: 'datetime',
      photo: 'binary',
    });
    const values =
      '"price":"~f4000000000000000000.00000007","until":"~t9999-12-31T23:59:59.999999Z","photo":"~bAP8n"';

    await server.write(
      { table },
      `[[{"id":9007199254740993,${values}},{"id":9007199254740992}],[{"id":9007199254740992,"_deleted":true}]]`,
    );

    const [row, ...others] = await read(sqlSource, { table }, { system: server.system });
    expect([row._id, row.price.text, row.photo.text, others]).toEqual([
      '9007199254740993',
      '4000000000000000000.00000007',
      'AP8n',
      [],
    ]);
    expect(encode(row.until)).toMatch(/9999-12-31.23:59:59\.999999[Z0]/);
  });

  test('any text stays that text', async () => {
    const texts = [
      ...fc.sample(fc.string({ unit: 'binary', minLength: 1 }), { seed: 7, numRuns: 200 }),
      "'); drop table t; --",
      '\\',
      '{"NULL"}',
      'NULL',
      'ø'.repeat(700_000),
    ];
    const rows = texts.filter((text) => !text.includes('\0')).map((text, id) => ({ id, text }));
    const table = await server.create({ id: int, text: 'string' }, rows);

    expect((await server.read({ table })).sort((a, b) => a.id - b.id)).toMatchObject(rows);
  });

  test('a value that does not fit fails its batch whole, blames the entity, and the next batch is written', async () => {
    const table = await server.create(
      { id: int, code: { type: 'string', max_size: 3 }, n: int, day: 'date' },
      [{ id: 1 }],
    );
    await using sink = await openSink(server, { table });

    for (const bad of [
      { code: 'abcd' },
      { code: '\ud800' },
      { n: 1.5 },
      { n: '' },
      { day: '' },
      { day: '2024-02-30' },
      { id: null },
    ])
      expect(
        (
          await problemOf(
            sink.send([
              { id: 1, _deleted: true },
              { id: 2, ...bad },
            ]),
          )
        ).kind,
      ).toBe('invalid');
    await sink.send([{ id: 3 }]);

    expect(await server.read({ table })).toMatchObject([{ id: 1 }, { id: 3 }]);
  });

  test('a deleted entity with only an _id is found by it, but only if the ids have been the keys', async () => {
    const table = await server.create({ a: short, b: { ...int, primary_key: true } });
    const context = systemContext();
    const run = async (...entities) => {
      await using sink = await openSink(server, { table }, {}, context);
      await sink.send(entities);
    };
    await run({ _id: 'x\\::1', a: 'x:', b: 1 }, { _id: 'y:2', a: 'y', b: 2 });
    await run({ _id: 'x\\::1', _deleted: true });
    await run({ _id: 'y:2', a: 'z', b: 3 });

    expect((await problemOf(run({ _id: 'y:2', _deleted: true }))).code).toBe('missing-key');
    expect(await server.read({ table })).toMatchObject([{ a: 'y' }, { a: 'z' }]);
  });

  test('schema_definition renames and fills in, and the timestamp column gets the time', async () => {
    const table = server.newTable();
    const schema_definition = [
      { source_property: '_id', name: 'id', ...short, primary_key: true },
      { source_property: 'town', name: 'city', ...short, default: 'Oslo' },
      { name: 'sesam-timestamp', type: 'datetime' },
    ];
    const [logged, firstYear] = [[], new Date().getUTCFullYear()];
    const config = { table, schema_definition, create_table_if_missing: true };

    await server.write(
      config,
      [
        [
          { _id: 'a', town: 'Bodø', age: 1 },
          { _id: 'b', age: 2 },
        ],
      ],
      { log: (line) => logged.push(line) },
    );

    const stamp = { 'sesam-timestamp': expect.stringMatching(`${firstYear}|${new Date().getUTCFullYear()}`) };
    expect(await server.read({ table })).toMatchObject([
      { id: 'a', city: 'Bodø', ...stamp },
      { id: 'b', city: 'Oslo', ...stamp },
    ]);
    expect(logged).toEqual(['The property "age" has no column, and is not written.']);
  });

  test('the table is emptied only on a first run, and not before the source has answered', async () => {
    const table = await server.create({ id: int }, [{ id: 1 }]);
    const config = { table, truncate_table_on_first_run: true };
    await (await openSink(server, config, { isFirst: true })).close();
    await server.write(config, [[{ id: 2 }]]);
    expect(await server.read({ table })).toHaveLength(2);

    await server.write(config, [[{ id: 3 }], [{ id: 4 }]], { isFirst: true });

    expect(await server.read({ table })).toMatchObject([{ id: 3 }, { id: 4 }]);
  });

  test('a missing table fails the run, not each entity', async () => {
    const { kind, message } = await problemOf(server.write({ table: 'nowhere' }, [[{ id: 1 }]]));

    expect([kind, message]).toEqual(['unavailable', expect.stringContaining('"create_table_if_missing"')]);
  });
});

describe.each([
  {
    server: postgres,
    identity: 'int generated always as identity',
    clock: 'timestamp default now()',
    local: 'timestamp',
  },
  { server: mariadb, identity: 'int auto_increment', clock: 'datetime(6) default now(6)', local: 'datetime' },
])('$server.name', ({ server, identity, clock, local }) => {
  const tableOf = async (columns) => {
    const table = server.newTable();
    await server.run(`create table ${table} (${columns})`);
    return table;
  };

  test.each(['unique', ''])(
    'a property that is gone leaves no old value, with a key that is "%s"',
    async (unique) => {
      const table =
        await tableOf(`id ${identity} primary key, code char(5) ${unique}, note text, state varchar(9) default 'new',
      made ${clock}, theirs int not null, twice int generated always as (theirs * 2) stored`);
      const config = { table, primary_key: 'code' };
      await server.write(config, [[{ code: 'a', NOTE: 'x', state: 'old', theirs: 1, twice: 9 }]]);
      const [{ note, ...first }] = await server.read({ table });

      await server.write({ ...config, blacklist: ['theirs'], skip_identity_columns: true }, [
        [{ code: 'a  ', id: 7, theirs: 5 }],
      ]);

      expect([note, first.twice]).toEqual(['x', 2]);
      expect(await server.read({ table })).toEqual([{ ...first, state: 'new' }]);
    },
  );

  test('a clash in another unique column overwrites no row', async () => {
    const table = await tableOf('id int primary key, email varchar(20) unique, n int');
    await server.write({ table }, [[{ id: 1, email: 'a', n: 1 }], [{ id: 1, email: 'a', n: 1 }, { id: 3 }]]);

    expect((await problemOf(server.write({ table }, [[{ id: 2, email: 'a', n: 2 }]]))).kind).toBe('invalid');
    expect(await server.read({ table })).toMatchObject([{ id: 1, n: 1 }, { id: 3 }]);
  });

  test('a view can be written, and an identity given, 0 too', async () => {
    const table = await tableOf(`id ${identity} primary key, n int`);
    await server.run(`create view ${table}v as select * from ${table}`);

    await server.write({ table }, [[{ id: 0, n: 1 }]]);
    await server.write({ table: `${table}v`, primary_key: 'id' }, [
      [
        { id: 0, n: 2 },
        { id: 5, n: 3 },
      ],
    ]);

    expect(await server.read({ table })).toMatchObject([
      { id: 0, n: 2 },
      { id: 5, n: 3 },
    ]);
  });

  test('a time is written in the timezone of the system, and text as it stands', async () => {
    const table = await tableOf(`id int primary key, seen ${local}`);
    const rows = ['~t2024-02-29T23:30:00Z', '2024-03-01 00:30:00', '2024-03-01T02:30:00+03:00'].map(
      (seen, id) => ({ id, seen }),
    );

    await server.write({ table }, [rows], { system: { timezone: 'Europe/Oslo' } });

    expect((await server.read({ table })).map(({ seen }) => seen)).toEqual(
      Array(3).fill('~t2024-03-01T00:30:00Z'),
    );
  });

  test('a write that waits too long for a lock fails as unavailable, and is tried again on a new connection', async () => {
    const table = await server.create({ id: int, n: int }, [{ id: 1 }]);
    const lockWaits =
      server === postgres
        ? 'select from pg_locks where not granted'
        : "show global status where variable_name = 'Innodb_row_lock_current_waits' and value > 0";
    using timers = holdTimers();
    await using sink = await openSink(server, { table, bulk_operation_timeout: 1 });
    await using other = await server.open();
    await other.begin();
    await other.run(`update ${table} set n = 1`);

    const failure = problemOf(sink.send([{ id: 1, n: 2 }]));
    await eventually(async () => expect(await server.query(lockWaits)).toHaveLength(1));
    timers.pass(1000);

    expect(await failure).toMatchObject({
      code: 'sql-timeout',
      kind: 'unavailable',
    });
    await other.run('commit');
    await sink.send([{ id: 1, n: 3 }]);

    expect(await server.read({ table })).toMatchObject([{ n: 3 }]);
  });

  test('a server with no TLS is refused where TLS is required', async () => {
    const sslmode = server === postgres ? 'require' : 'required';

    expect((await problemOf(server.read({ table: 'any' }, { system: { sslmode } }))).message).toMatch(
      /not support/,
    );
  });
});

test('PostgreSQL fails an entity with NUL in its text, and MariaDB keeps it', async () => {
  const rows = [{ id: 1, text: 'a\0b' }];

  expect(await problemOf(postgres.create({ id: int, text: 'string' }, rows))).toMatchObject({
    kind: 'invalid',
    message: expect.stringMatching(/"text".*NUL/),
  });
  expect(
    await mariadb.read({ table: await mariadb.create({ id: int, text: 'string' }, rows) }),
  ).toMatchObject(rows);
});

test('what PostgreSQL gives is written back unchanged', async () => {
  await postgres.query(`create type mood as enum ('glad'); create domain code as varchar(3);
    create table given as select 1 id, 'glad'::mood a, 'abc'::code b, array[['x"', null]] c, '{"n": [1.5, 0.12345678901234567891, "~x"]}'::jsonb d,
      timestamp 'infinity' e, timestamptz '2024-03-01 00:30+02' f, 'NaN'::float8 g, 1e300::float8 h, interval '1 day' i,
      gen_random_uuid() j, B'101' k, date '2024-03-01' l, time '10:30:00.5' m, 'a'::char(3) n, '"text"'::jsonb o,
      array['\\x00'::bytea] p, false q, '10.0.0.0/8'::cidr r, timetz '10:30+02' s, '"null"'::jsonb t;
    create table copy (like given)`);

  await postgres.write({ table: 'copy', primary_key: 'id' }, [
    await postgres.read({ table: 'given', primary_key: 'id' }),
  ]);

  expect(await postgres.query('select copy::text as row from copy')).toEqual(
    await postgres.query('select given::text as row from given'),
  );
  expect(
    (await problemOf(postgres.write({ table: 'copy', primary_key: 'id' }, [[{ id: 1, b: 'abcd' }]]))).message,
  ).toContain('too long');
});

test('a MariaDB column that stamps itself on update is left to do so', async () => {
  await mariadb.query('create table stamped (id int primary key, n int, changed datetime on update now())');

  await mariadb.write({ table: 'stamped' }, [[{ id: 1, n: 1 }], [{ id: 1, n: 2 }]]);

  expect(await mariadb.read({ table: 'stamped' })).toMatchObject([{ changed: expect.stringMatching(/^~t/) }]);
});
