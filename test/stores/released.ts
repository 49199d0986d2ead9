import { readFile } from 'node:fs/promises';
import pg from 'pg';
import { createDatabase } from '@tahini/testing';

export const RELEASES = ['0.1.0'];
export const STORE_KEY = 'the key of a store that only tests open';
export const STORED_SECRET = 'p@ss:/#%41 ø';

const read = (release, file) => readFile(new URL(`${release}/${file}`, import.meta.url), 'utf8');

/** A database as that release left it. */
export async function releasedDatabase(release) {
  const database = await createDatabase();
  const client = new pg.Client(database.url);
  await client.connect();
  await client.query(await read(release, 'store.sql')).finally(() => client.end());
  return database;
}

/** What that release's `tahini export --history --deleted` printed, by dataset. */
export async function releasedVersions(release) {
  const versions = {};
  for (const [, id, text] of (await read(release, 'versions.txt')).matchAll(/^(\S+) (.+)$/gm))
    (versions[id] ??= []).push(text);
  return versions;
}
