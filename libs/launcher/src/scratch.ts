import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { prepareServersDir } from './data-dir';
import { scratchPostgres } from './postgres';
import { usePrivateServer } from './private-server';
import type { Say } from './program';

/** Empty at first, and gone after disposal. */
export interface ScratchDatabase extends AsyncDisposable {
  url: string;
}

/** A private server in a temporary folder, whatever DATABASE_URL says. */
export async function startScratchPostgres(say: Say): Promise<ScratchDatabase> {
  const folder = await mkdtemp(join(tmpdir(), 'tahini-scratch-'));
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    const { url, close } = await usePrivateServer(scratchPostgres, await prepareServersDir(folder), say);
    return { url, [Symbol.asyncDispose]: () => close().finally(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}

export async function administer(url: string, statement: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** A new database on an existing server. It is dropped even if connections to it are open. */
export async function createScratchDatabase(
  serverUrl: string,
  options = "template template0 encoding 'UTF8' locale 'C'",
): Promise<ScratchDatabase> {
  const name = `tahini_test_${randomUUID().replaceAll('-', '')}`;
  const url = new URL(serverUrl);
  url.pathname = name;
  await administer(serverUrl, `create database ${name} ${options}`);
  return {
    url: url.href,
    [Symbol.asyncDispose]: () => administer(serverUrl, `drop database ${name} with (force)`),
  };
}
