import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { Datetime, encode } from '@tahini/entity';
import { eventually, loopbackCertificate } from '@tahini/testing';
import { batchesOf, connect, problemOf, read } from '../../test/harness';
import { holdTimers } from '../../test/held-timers';
import { sqlServers } from '../../test/sql-servers';
import { sqlSource } from './source';

const { postgres, mariadb, all } = sqlServers({ hasTls: true });
const { signal } = new AbortController();
const int = { type: 'integer', min_value: -1000, max_value: 1000 };
const at = (time) => `~t2024-05-01T${time}Z`;

/** Each call reads on from where the last one ended, and gives the ids. */
function follow(server, config, more = {}) {
  const pipe = {
    since: undefined,
    async next() {
      // MariaDB shows a list of transactions that may be 0.1 s old.
      if (server === mariadb) await sleep(110);
      const resumeFrom = (since) => (pipe.since = since);
      const context = { since: pipe.since, resumeFrom, isChronological: true, ...more };
      return (await server.read({ updated_column: 'changed', ...config }, context)).map(({ _id }) => _id);
    },
  };
  return pipe;
}

describe.each(all)('$name', (server) => {
  test('a table gives its rows, with NULL left out unless it is asked for', async () => {
    const table = await server.create({ id: int, city: 'string' }, [{ id: 1, city: 'Bodø 🚲' }, { id: 2 }]);

    expect(await server.read({ table })).toEqual([
      { _id: '1', id: 1, city: 'Bodø 🚲' },
      { _id: '2', id: 2 },
    ]);
    expect((await server.read({ table, preserve_null_values: true }))[1]).toEqual({
      _id: '2',
      id: 2,
      city: null,
    });
  });

  test('the lists and the fields that a pipe needs leave columns out, but not the _id', async () => {
    const table = await server.create({ id: int, a: int, b: int, c: int }, [{ id: 1, a: 2, b: 3, c: 4 }]);
    const query = [`select *`, `from ${table};`];

    for (const from of [{ table }, { query, primary_key: 'ID' }])
      expect(await server.read({ ...from, whitelist: ['a', 'B'], blacklist: ['a', 'gone'] })).toEqual([
        { _id: '1', b: 3 },
      ]);
    expect(await server.read({ table }, { fields: (name) => name === 'c' })).toEqual([{ _id: '1', c: 4 }]);
  });

  test('a mistake in the config is named, with what was probably meant', async () => {
    const table = await server.create({ id: int, changed: int }, [{ id: 1 }]);
    const messageOf = async (config) => (await problemOf(server.read(config))).message;

    expect(await messageOf({ table: `${table}x` })).toMatch(
      new RegExp(`no table .* Did you mean "${table}"`, 'i'),
    );
    expect(await messageOf({ table, updated_column: 'chnged' })).toMatch(/Did you mean "changed"/i);
    expect(await messageOf({ table, primary_key: 'changed' })).toMatch(/NULL in the key column/);
    expect(await messageOf({ query: `select id, changed as id from ${table}`, primary_key: 'id' })).toMatch(
      /two columns named/,
    );
  });

  test('a query changes nothing', async () => {
    const table = await server.create({ id: int }, [{ id: 1 }]);

    for (const query of [
      `delete from ${table}`,
      `select id from ${table}; commit; delete from ${table}`,
    ].slice(0, server === postgres || server === mariadb ? 2 : 1))
      await problemOf(server.read({ query, primary_key: 'id' }));
    expect(await server.read({ table })).toHaveLength(1);
  });

  test('the system says what it is, and lists its tables and columns', async () => {
    const table = await server.create({ id: int, city: { type: 'string', max_size: 20 } });
    await using system = connect(server.system);

    expect(await system.test(signal)).toMatch(new RegExp(`^Connected to .*${server.name}.*\\d`));
    expect((await system.tables(signal)).filter(({ name }) => name.toLowerCase() === table)).toMatchObject([
      { isView: false },
    ]);
    expect(await system.columns({ name: table }, signal)).toMatchObject([
      { name: 'id', isKey: true, isNullable: false },
      { name: 'city', isKey: false, isNullable: true, type: expect.stringContaining('(20)') },
    ]);
  });

  test('a row that shares the newest time, or is a little older, is read by the next run', async () => {
    const table = await server.create({ id: int, changed: 'datetime' }, [
      { id: 1, changed: at('08:00:00') },
      { id: 2, changed: at('10:00:02.2507') },
    ]);
    const pipe = follow(server, { table });
    await pipe.next();
    expect(encode(pipe.since)).toBe(`"${at('09:55:02.2507')}"`);

    const later = ['10:00:02.2507', '10:00:02.2508', '10:00:01'].map((time, n) => ({
      id: 3 + n,
      changed: at(time),
    }));
    await server.write({ table }, [later]);

    expect(await pipe.next()).toEqual(['2', '3', '4', '5']);
  });

  test('a time in the future does not make later runs miss changes', async () => {
    const table = await server.create({ id: int, changed: 'datetime' }, [
      { id: 1, changed: at('10:00:00') },
      { id: 2, changed: '~t9999-12-31T00:00:00Z' },
    ]);
    const pipe = follow(server, { table });
    await pipe.next();
    await server.write({ table }, [[{ id: 3, changed: at('11:00:00') }]]);

    expect(await pipe.next()).toContain('3');
  });

  test('-5, 0 and NULL are all read at first, and 0 is a place to go on from', async () => {
    const table = await server.create({ id: int, changed: int }, [
      { id: 1, changed: -5 },
      { id: 2, changed: 0 },
      { id: 3 },
    ]);
    const pipe = follow(server, { table });

    expect(await pipe.next()).toEqual(['1', '2', '3']);
    expect(pipe.since).toBe(0);
    expect(await pipe.next()).toEqual(['2']);
  });

  test('updated_query gets since as a value, wherever it is not quoted', async () => {
    const table = await server.create({ id: int, changed: { type: 'string', max_size: 20 } }, [
      { id: 1, changed: 'a' },
      { id: 2, changed: "it's \\ ?" },
    ]);
    const query = `select id, changed from ${table}`;
    const updated_query = `${query} where changed >= :since and changed <> ':since' and changed >= :since -- it's :since`;
    const pipe = follow(server, { query, updated_query, primary_key: 'id' });
    await pipe.next();

    expect(pipe.since).toBe("it's \\ ?");
    expect(await pipe.next()).toEqual(['2']);

    const logged = [];
    await server.read({ query, updated_query, primary_key: 'id' }, { log: (line) => logged.push(line) });
    expect(logged).toEqual([expect.stringContaining('"updated_query" is not used')]);
  });
});

describe('in PostgreSQL and MariaDB', () => {
  // Side by side, since a read waits a second for an open transaction.
  const onBoth = (check) => Promise.all([postgres, mariadb].map(check));

  test.each([
    ['a time', 'timestamp', ["'2024-05-01 08:00'", "'2024-05-01 09:00'", "'2024-05-01 10:00'"]],
    ['a number', 'bigint', ['9007199254740992', '9007199254740993', '9007199254740994']],
  ])('a row with %s that commits runs later is still delivered', (_, type, [first, late, last]) =>
    onBoth(async (server) => {
      const table = server.newTable();
      await server.run(
        `create table ${table} (id int primary key, changed ${type})`,
        `insert into ${table} values (1, ${first})`,
      );
      const pipe = follow(server, { table });
      await pipe.next();
      await using slow = await server.open();
      await slow.begin();
      await slow.run(`insert into ${table} values (2, ${late})`);
      await server.run(`insert into ${table} values (3, ${last})`);

      expect(await pipe.next()).toEqual(['1', '3']);
      expect(await pipe.next()).toEqual(['1', '3']);
      await slow.run('commit');
      expect(await pipe.next()).toContain('2');
      expect(await pipe.next()).toEqual(['3']);
    }),
  );

  test('an account that may only read still gets a row that commits before the next run', () =>
    onBoth(async (server) => {
      const table = await server.create({ id: int, changed: int }, [
        { id: 1, changed: 1 },
        { id: 3, changed: 3 },
      ]);
      const account = server === postgres ? "reader password 'x'" : "reader identified by 'x'";
      await server.run(`create user ${account}`, `grant select on ${table} to reader`);
      const pipe = follow(server, { table }, { system: { username: 'reader', password: 'x' } });
      await using slow = await server.open();
      await slow.begin();
      await slow.run(`insert into ${table} values (2, 2)`);
      await pipe.next();
      await slow.run('commit');

      expect(await pipe.next()).toContain('2');
      expect(await pipe.next()).toEqual(['3']);
      expect(pipe.since).toBe(3);
    }));
});

describe.each([
  {
    server: postgres,
    many: 'select n id, repeat(md5(n::text), 30) filler from generate_series(1, 100000) n',
    wait: 'pg_sleep(60)',
  },
  {
    server: mariadb,
    many: 'select seq id, repeat(md5(seq), 30) filler from seq_1_to_100000',
    wait: 'sleep(60)',
  },
])('$server.name', ({ server, many, wait }) => {
  const busy = async () =>
    server.query(
      server === postgres
        ? "select pid id, wait_event state from pg_stat_activity where application_name = 'tahini source'"
        : "select id, state from information_schema.processlist where user = 'hub' and id <> connection_id()",
    );
  const untilIdle = () => eventually(async () => expect(await busy()).toEqual([]));
  const untilAsleep = () =>
    eventually(async () => expect(await busy()).toMatchObject([{ state: expect.stringMatching(/sleep/i) }]));

  test('the source waits for a slow reader, and fails at once when the server hangs up', async () => {
    const config = { query: many, primary_key: 'id', fetch_size: 500 };
    const batches = batchesOf(sqlSource, config, { system: server.system });
    let count = (await batches.next()).value.length;
    await sleep(500);
    // The connection of an earlier test may linger.
    const [{ id }] = await eventually(async () => {
      const sessions = await busy();
      expect(sessions).toHaveLength(1);
      return sessions;
    });
    await server.query(server === postgres ? `select pg_terminate_backend(${id})` : `kill ${id}`);

    const problem = await problemOf(
      (async () => {
        for await (const batch of batches) count += batch.length;
      })(),
    );

    expect(problem.kind).toBe('unavailable');
    expect(count).toBeLessThan(30_000);
  });

  test('a read that is left early, cancelled or timed out stops on the server too', async () => {
    const slow = { query: `select 1 id, ${wait} slept`, primary_key: 'id' };
    for await (const batch of batchesOf(
      sqlSource,
      { query: many, primary_key: 'id' },
      { system: server.system },
    )) {
      expect(batch).toHaveLength(1000);
      break;
    }
    await untilIdle();

    const run = new AbortController();
    const cancelled = server.read(slow, { signal: run.signal });
    await untilAsleep();
    run.abort();
    await expect(cancelled).rejects.toBe(run.signal.reason);
    await untilIdle();

    using timers = holdTimers();
    const failure = problemOf(server.read(slow, { system: { read_timeout: 1 } }));
    await untilAsleep();
    timers.pass(1000);
    expect((await failure).message).toContain('"read_timeout"');
    await untilIdle();
  });

  test('a certificate must be trusted and name the host, unless verify_ssl is off', async () => {
    const testWith = async (more) => {
      await using system = connect({ ...server.system, ...more });
      return await system.test(signal);
    };
    const { cert: other } = await loopbackCertificate();

    for (const more of [{ custom_ca_pem_chain: null }, { custom_ca_pem_chain: other }, { host: 'localhost' }])
      expect((await problemOf(testWith(more))).code).toBe('bad-certificate');
    expect(await testWith({ custom_ca_pem_chain: null, verify_ssl: false })).toContain('Connected');
    expect((await problemOf(testWith({ password: 'not-the-one' }))).message).toMatch(
      /^(?!.*not-the-one).*(denied|failed)/,
    );
  });

  test('only the timezone of the system shifts a time, and never _updated', async () => {
    const table = server.newTable();
    const type = server === postgres ? 'timestamp' : 'datetime';
    await server.run(
      `create table ${table} (id int primary key, changed ${type})`,
      `insert into ${table} values (1, '2024-03-01 00:30')`,
    );
    const config = { table, updated_column: 'changed' };
    const face = '~t2024-03-01T00:30:00Z';

    expect(await server.read(config)).toMatchObject([{ changed: face, _updated: face }]);
    expect(await server.read(config, { system: { timezone: 'Europe/Oslo' } })).toMatchObject([
      { changed: '~t2024-02-29T23:30:00Z', _updated: face },
    ]);
  });
});

const textOf = async (server, query) => {
  const [{ _id, id, ...rest }] = await read(
    sqlSource,
    { query, primary_key: 'id' },
    { system: server.system },
  );
  expect([_id, id]).toEqual(['1', 1]);
  return Object.values(rest).map(encode);
};

test('PostgreSQL gives exact values, whatever the settings of its database', async () => {
  await postgres.run(
    ...[
      "datestyle = 'German'",
      "timezone = 'Asia/Kolkata'",
      "bytea_output = 'escape'",
      'extra_float_digits = -3',
    ].map((setting) => `alter database postgres set ${setting}`),
  );
  const cases = {
    '9007199254740993::bigint': '9007199254740993',
    '4000000000000000000.00000007::decimal(30,8)': '"~f4000000000000000000.00000007"',
    "'NaN'::numeric": '"NaN"',
    '0.1::float8 + 0.2': '0.30000000000000004',
    '2::real': '2.0',
    "date '2024-03-01'": '"2024-03-01"',
    "timestamp '9999-12-31 23:59:59.999999'": '"~t9999-12-31T23:59:59.999999Z"',
    "timestamptz '1800-03-01 00:30+02'": '"~t1800-02-28T22:30:00Z"',
    "timestamp 'infinity'": '"infinity"',
    "timestamp '0044-03-15 BC'": '"0044-03-15 00:00:00 BC"',
    "'\\x00ff'::bytea": '"~bAP8="',
    '\'{"n": 9007199254740993}\'::jsonb': '{"n":9007199254740993}',
    'array[[1.50, null]]': '[["~f1.50",null]]',
    "array['a,\"b', 'NULL']": '["a,\\"b","NULL"]',
    '1 = 1': 'true',
  };
  const query = `select 1 id, ${Object.keys(cases).map((each, n) => `${each} as c${n}`)}`;

  expect(await textOf(postgres, query)).toEqual(Object.values(cases));
});

test('a time with a zone goes on from the same instant, in a PostgreSQL of another zone', async () => {
  const table = postgres.newTable();
  await postgres.run(
    "alter database postgres set timezone = 'America/Lima'",
    `create table ${table} as select n id, timestamptz '2024-05-01 08:00Z' + n * interval '1 hour' changed from generate_series(1, 3) n`,
  );
  const since = Datetime.parse('2024-05-01T10:00:00Z');

  expect(
    await postgres.read({ table, primary_key: 'id', updated_column: 'changed' }, { since }),
  ).toMatchObject([{ _id: '2', _updated: at('10:00:00') }, { _id: '3' }]);
});

test('MariaDB gives exact values', async () => {
  const cases = [
    ['bigint unsigned', '18446744073709551615', '18446744073709551615'],
    ['decimal(30,8)', '4000000000000000000.00000007', '"~f4000000000000000000.00000007"'],
    ['double', '0.30000000000000004', '"~f0.30000000000000004"'],
    ['float', '0.1', '0.1'],
    ['bit(9)', '257', '257'],
    ['year', '2024', '2024'],
    ['date', "'2024-03-01'", '"~t2024-03-01T00:00:00Z"'],
    ['date', "'0000-00-00'", '"0000-00-00"'],
    ['datetime', "'2024-00-00'", '"2024-00-00 00:00:00"'],
    ['datetime(6)', "'9999-12-31 23:59:59.999999'", '"~t9999-12-31T23:59:59.999999Z"'],
    ['timestamp', 'from_unixtime(86400)', '"~t1970-01-02T00:00:00Z"'],
    ['time(1)', "'-100:00:00.5'", '"-100:00:00.5"'],
    ['varbinary(2)', "x'00ff'", '"~bAP8="'],
    ['varchar(9) character set latin1 collate latin1_bin', "'Bodø'", '"Bodø"'],
    ["set('a','b')", "'a,b'", '["a","b"]'],
    ['json', "json_object('n', 9007199254740993)", '{"n":9007199254740993}'],
  ];
  await mariadb.query(`set global time_zone = '+09:00';
    create table exact (id int, ${cases.map(([type], n) => `c${n} ${type}`)});
    insert into exact values (1, ${cases.map(([, value]) => value)})`);

  expect(await textOf(mariadb, 'select * from exact')).toEqual(cases.map(([, , text]) => text));
});

test('a host cannot be a path, which could be the socket of the hub’s own database', () => {
  expect(() => connect({ ...postgres.system, host: '/tmp' })).toThrow('no port, path or instance');
});
