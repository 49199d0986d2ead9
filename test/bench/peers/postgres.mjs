// A hand-written store with history: stage the rows, then let one statement write what differs.
import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import copy from 'pg-copy-streams';

// JSON text has no raw tab or control character, so this format needs no escaping.
const plain = `(format csv, delimiter E'\\t', quote E'\\x01')`;
const staged = 'id text collate "C", ref text collate "C", hash uuid, body text';

export async function openStore(connectionString, tables = ['orders', 'customers', 'joined']) {
  const db = new pg.Client({ connectionString });
  await db.connect();
  await db.query(`set synchronous_commit = on; set work_mem = '256MB'; set temp_buffers = '512MB'; set jit = off;
    create table bare (${staged})`);
  for (const table of tables) {
    await db.query(`create table ${table} (seq bigint generated always as identity (cache 1000) primary key, previous bigint,
      at timestamptz default now(), latest boolean default true, deleted boolean, ${staged});
      create unique index on ${table} (id) where latest`);
  }
  const copyInto = (table, text) => pipeline(text, db.query(copy.from(`copy ${table} from stdin ${plain}`)));

  // A deleted version has no hash. The join with "retired" makes each update happen before its insert.
  const writeChanges = (table, fresh) =>
    db.query(`
    with delta as (
      select id, fresh.ref, fresh.hash, fresh.body, old.seq
      from ${fresh} fresh full join (select id, hash, seq from ${table} where latest) old using (id)
      where fresh.hash is distinct from old.hash
    ), retired as (
      update ${table} set latest = false where seq = any(array(select seq from delta where seq is not null)) returning seq
    )
    insert into ${table} (id, ref, hash, body, deleted, previous)
    select id, ref, hash, body, hash is null, retired.seq from delta left join retired using (seq)`);

  return {
    bareCopy: (text) => copyInto('bare', text),
    async sync(table, text) {
      await db.query(`begin; create temp table stage (${staged}) on commit drop`);
      await copyInto('stage', text);
      await db.query('set local default_statistics_target = 10; analyze stage (id)');
      await writeChanges(table, 'stage');
      await db.query('commit');
    },
    // "ref" holds the join key, so no order is parsed. "offset 0" builds each value once.
    join: () =>
      writeChanges(
        'joined',
        `(
      select id, ref, md5(body)::uuid as hash, body from (
        select o.id, o.ref, left(o.body, -1) || ',"customer":' || coalesce(c.part, 'null') || '}' as body
        from orders o left join (
          select id, json_build_object('name', body::json->'name', 'segment', body::json->'segment')::text as part
          from customers where latest and not deleted offset 0
        ) c on c.id = o.ref where o.latest and not o.deleted offset 0
      ) built)`,
      ),
    counts: async (table) =>
      (
        await db.query(
          `select count(*)::int as versions, count(*) filter (where deleted)::int as deleted from ${table}`,
        )
      ).rows[0],
    live: (table) =>
      db.query(copy.to(`copy (select body from ${table} where latest and not deleted) to stdout ${plain}`)),
    close: () => db.end(),
  };
}
