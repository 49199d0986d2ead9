import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  configFiles,
  createFolder,
  createHubDatabase,
  dataset,
  dtl,
  embedded,
  INSTALL_MS,
  jsonLines,
  pipe,
  receiver,
  startMariaDb,
  startPostgres,
  tahini,
} from '@tahini/testing';
import { openHub } from './open-hub';

let postgres, mariadb;

beforeAll(async () => {
  [postgres, mariadb] = await Promise.all([startPostgres(), startMariaDb()]);
}, INSTALL_MS);

afterAll(() => Promise.all([postgres, mariadb].map((server) => server?.[Symbol.asyncDispose]())));

const open = (...pipes) =>
  openHub({ _id: 'pg', ...postgres.system }, { _id: 'maria', ...mariadb.system }, ...pipes);
const sql = (system, table, more = {}) => ({ type: 'sql', system, table, ...more });
const out = (from, sink, more = {}) => pipe('out', dataset(from), { sink, ...more });

test.each(['pg', 'maria'])(
  'a slice of %s is read by its columns, and deletes only within itself',
  async (id) => {
    const server = id === 'pg' ? postgres : mariadb;
    await server.query(
      'create table stock (id int primary key, depot varchar(20), shelf int, weight float, changed int)',
    );
    await server.query(
      `insert into stock values (1, 'O''Hare', 1, 1, 1), (2, 'O''Hare', 2, 1, 1), (3, 'Bodø', 1, 1, 1), (4, null, 1, 1, 1)`,
    );
    const slice_columns = ['depot', 'shelf'];
    const query = { query: 'select * from stock -- all', primary_key: 'id', slice_columns };
    await using hub = await open(
      pipe('table', sql(id, 'stock', { slice_columns, updated_column: 'changed' }), {
        transform: dtl(['copy', 'weight']),
      }),
      pipe('query', sql(id, null, query)),
      pipe('floats', sql(id, 'stock', { slice_columns: ['weight'] })),
    );
    for (const each of ['table', 'query']) await hub.run(each);
    await server.query('delete from stock where id in (1, 3)');
    await server.query(`insert into stock values (5, 'O''Hare', 1, 1, 0), (6, 'Bodø', 1, 1, 0)`);

    for (const each of ['table', 'query']) {
      expect(await hub.runSlices(each, { depot: "O'Hare", shelf: '1' })).toMatchObject({
        status: 'succeeded',
        counts: { read: 1 },
      });
      expect(await hub.liveIds(each)).toEqual(['2', '3', '4', '5']);
      await hub.runSlices(each, { shelf: '1' });
      expect(await hub.liveIds(each)).toEqual(['2', '4', '5', '6']);
    }
    expect(await hub.run('floats')).toMatchObject({ errorCode: 'unfit-slice-column' });
  },
);

test('changes flow from PostgreSQL through DTL to MariaDB, and a rescan finds the deleted row', async () => {
  await postgres.query(`create table orders (id bigint primary key, total decimal(30,8), changed timestamp);
    insert into orders values (9007199254740993, 4000000000000000000.00000007, '2024-05-01 10:00'), (2, 2, '2024-05-01 08:00')`);
  await mariadb.query('create table orders (id bigint primary key, total decimal(30,8))');
  await using hub = await open(
    pipe('orders', sql('pg', 'orders', { updated_column: 'changed' })),
    out('orders', sql('maria', 'orders'), {
      transform: dtl(['copy', 'id'], ['add', 'total', ['+', '_S.total', 1]]),
    }),
  );
  const sync = async (options?) => {
    expect([await hub.run('orders', options), await hub.run('out')]).toMatchObject([
      { status: 'succeeded' },
      { status: 'succeeded' },
    ]);
    return (await mariadb.query("select concat(id, ' ', total) text from orders order by id")).map(
      ({ text }) => text,
    );
  };
  const big = '9007199254740993 4000000000000000001.00000007';
  expect(await sync()).toEqual(['2 3.00000000', big]);

  await postgres.query(
    "delete from orders where id = 2; insert into orders values (3, 3, '2024-05-01 10:00')",
  );

  expect(await sync()).toEqual(['2 3.00000000', '3 4.00000000', big]);
  expect(await hub.versions('orders')).toHaveLength(3);
  expect(await sync({ isRescan: true })).toEqual(['3 4.00000000', big]);
});

test('a place that waits for a transaction is stored, and the late row arrives', async () => {
  await postgres.query('create table late (id int primary key, n int); insert into late values (2, 2)');
  await using hub = await open(pipe('late', sql('pg', 'late', { updated_column: 'n' })));
  await postgres.query('begin; insert into late values (1, 1)');
  await hub.run('late');
  await postgres.query('commit');

  await hub.run('late');

  expect(await hub.liveIds('late')).toEqual(['1', '2']);
  expect(await hub.run('late')).toMatchObject({ counts: { read: 1, written: 0 } });
});

test('a connection that ends at row 5,000 of 10,000 fails the run and deletes nothing', async () => {
  await postgres.query('create table cut as select 0 n');
  const query = `select id from generate_series(1, 10000) id
    where case when id = (select n from cut) then pg_terminate_backend(pg_backend_pid()) else true end`;
  await using hub = await open(pipe('rows', { type: 'sql', system: 'pg', query, primary_key: 'id' }));
  await hub.run('rows');

  await postgres.query('update cut set n = 5000');
  expect(await hub.run('rows')).toMatchObject({ status: 'failed' });
  expect(await hub.liveIds('rows')).toHaveLength(10_000);

  await postgres.query('update cut set n = 0');
  expect(await hub.run('rows')).toMatchObject({ status: 'succeeded', counts: { read: 10_000 } });
});

test('an entity that the table refuses is set aside alone, and a bare deletion finds its row', async () => {
  await postgres.query('create table notes (id text primary key, note text)');
  await using hub = await open(
    receiver('notes'),
    out('notes', sql('pg', 'notes'), {
      pump: { max_write_errors_in_retry_dataset: 10, max_consecutive_write_errors: 10 },
    }),
  );
  await hub.push(
    'notes',
    ['a', 'a\0b', 'c'].map((note, n) => ({ _id: `n${n}`, id: `n${n}`, note })),
  );
  expect(await hub.run('out')).toMatchObject({ counts: { written: 2, failed: 1 } });

  await hub.push('notes', [{ _id: 'n0', _deleted: true }]);
  await hub.run('out');

  expect(await postgres.query('select note from notes')).toEqual([{ note: 'c' }]);
});

test("the command gives the same dates in the host's zone Asia/Tokyo", async () => {
  const days =
    "create table days (id int primary key, day date, seen timestamp); insert into days values (1, '2024-03-01', '2024-03-01 00:30')";
  await Promise.all([postgres.query(days), mariadb.query(days.replace('timestamp', 'datetime'))]);
  const systems = [
    { _id: 'pg', ...postgres.system },
    { _id: 'maria', ...mariadb.system },
  ];
  await using project = await createFolder(
    configFiles(...systems, ...systems.map(({ _id }) => pipe(`${_id}-days`, sql(_id, 'days')))),
  );
  await using database = await createHubDatabase();
  const options = { env: { TZ: 'Asia/Tokyo', DATABASE_URL: database.url }, cwd: project.path };
  const exported = async (id) => jsonLines((await tahini(['export', id], options)).stdout);

  expect(await tahini(['run', '.'], options)).toMatchObject({ status: 0 });

  const seen = '~t2024-03-01T00:30:00Z';
  expect(await exported('pg-days')).toMatchObject([{ day: '2024-03-01', seen }]);
  expect(await exported('maria-days')).toMatchObject([{ day: '~t2024-03-01T00:00:00Z', seen }]);
});

test('an odd password works percent-encoded in DATABASE_URL', async () => {
  const { username, password, host, port } = postgres.system;
  await postgres.query('create database own');
  await using project = await createFolder(configFiles(pipe('ports', embedded({ _id: 'bergen' }))));
  const DATABASE_URL = `postgresql://${username}:${encodeURIComponent(password)}@${host}:${port}/own`;
  const options = { env: { DATABASE_URL }, cwd: project.path };

  expect(password).toBe('p@ss:/#%41 x');
  expect(await tahini(['run', '.'], options)).toMatchObject({ status: 0 });
  expect(jsonLines((await tahini(['export', 'ports'], options)).stdout)).toMatchObject([{ _id: 'bergen' }]);
});

test('the command finds a deleted row with --rescan, and says where a schema goes', async () => {
  await postgres.query(
    'create table quays (id int primary key, changed int); insert into quays values (1, 1), (2, 2)',
  );
  await using project = await createFolder(
    configFiles(
      { _id: 'pg', ...postgres.system },
      pipe('quays', sql('pg', 'quays', { updated_column: 'changed' })),
      pipe('dotted', sql('pg', 'public.quays')),
    ),
  );
  await using database = await createHubDatabase();
  const run = async (...words) =>
    (await tahini(['run', '.', ...words], { env: { DATABASE_URL: database.url }, cwd: project.path })).stdout;
  expect(await run()).toContain('Set "schema" to "public" and "table" to "quays".');
  await postgres.query('delete from quays where id = 1');

  expect(await run('--pipe', 'quays')).not.toContain('deleted');
  expect(await run('--rescan', 'quays')).toContain('(1 deleted)');
});
