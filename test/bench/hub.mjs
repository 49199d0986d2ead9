// A running `tahini start` with private servers, as a user gets it by default.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { lines } from './summary.mjs';
import { spawnTahini, tahini } from './tahini.mjs';

const PATIENCE_MS = 30 * 60_000;

export const pipe = (_id, source, more) => ({ _id, type: 'pipe', source, ...more });
export const filePipe = (id, url) => pipe(id, { type: 'json', url }, { pump: { mode: 'manual' } });
export const receiver = (id) => pipe(id, { type: 'http_endpoint' });

/** Reads a dataset, and adds its own id to each entity's `trail`. */
export const follower = (id, dataset) =>
  pipe(
    id,
    { type: 'dataset', dataset },
    {
      transform: {
        type: 'dtl',
        rules: {
          default: [
            ['copy', '*'],
            ['add', 'trail', ['concat', '_S.trail', ` ${id}`]],
          ],
        },
      },
    },
  );

export function writeConfigs(project, configs) {
  for (const config of configs) {
    const folder = join(project, `${config.type.split(':')[0]}s`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${config._id}.conf.json`), JSON.stringify(config));
  }
}

/** Asks until there is an answer. */
export async function until(what, ask, { pauseMs = 50, patienceMs = PATIENCE_MS } = {}) {
  for (const end = Date.now() + patienceMs; Date.now() < end; await sleep(pauseMs)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export function untilIndexed(hub) {
  const isIndexed = async () =>
    (await hub.query('{ datasets { unindexedCount } }')).datasets.every(
      ({ unindexedCount }) => unindexedCount === 0,
    );
  return until('the search index', isIndexed, { pauseMs: 500 });
}

async function addressOf({ child, ended }) {
  for await (const line of lines(child.stdout)) {
    const url = /running at (\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  await ended;
  throw new Error('The hub ended before it was ready.');
}

export function client(url, token) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };

  /** By default a GET, or with a body a POST. Gives the answer as a stream. */
  async function send(path, body, { method = body ? 'POST' : 'GET', ...more } = {}) {
    const response = await request(url + path, { method, headers: { ...headers, ...more }, body });
    if (response.statusCode < 300) return response.body;
    throw new Error(`${path} answered ${response.statusCode}: ${await text(response.body)}`);
  }
  const json = async (path, body) => (await send(path, body)).json();

  async function query(document, variables) {
    const { data, errors } = await json('/graphql', JSON.stringify({ query: document, variables }));
    if (errors) throw new Error(errors[0].message);
    return data;
  }

  /** Has the hub's worker run a pipe. Gives the run's own time and the versions that it wrote. */
  async function run(pipeId) {
    const { startPump } = await query('mutation ($pipeId: ID!) { startPump(pipeId: $pipeId) { id } }', {
      pipeId,
    });
    const fields = 'startedAt finishedAt entitiesWritten error';
    const ended = await until(
      `the run of ${pipeId}`,
      async () => {
        const now = (await query(`query ($id: ID!) { run(id: $id) { ${fields} } }`, startPump)).run;
        return now.finishedAt && now;
      },
      { pauseMs: 200 },
    );
    if (ended.error) throw new Error(`${pipeId} failed: ${ended.error}`);
    return {
      time: (new Date(ended.finishedAt) - new Date(ended.startedAt)) / 1000,
      written: ended.entitiesWritten,
    };
  }

  return { url, token, send, json, query, run };
}

/** Does the work with a hub. Gives its result, the seconds until the hub was healthy, and the hub's peak memory. */
export async function withHub(project, dataDir, work) {
  const start = performance.now();
  const hub = spawnTahini(['start', ...(project ? [project] : []), '--port', '0', '--data-dir', dataDir]);
  // Should the hub die, the work fails first, and the reason is thrown below.
  hub.ended.catch(() => undefined);
  let printed = '';
  hub.child.stdout.on('data', (chunk) => (printed += chunk));
  const setupLink = () => until('the set-up link', () => /\S+\/setup#\S+/.exec(printed)?.[0]);
  const outcome = {};
  try {
    const url = await addressOf(hub);
    // Reading its lines has paused it.
    hub.child.stdout.resume();
    await client(url).json('/api/health');
    outcome.readyAfter = (performance.now() - start) / 1000;
    const token = (await tahini(['token', '--data-dir', dataDir])).stdout.trim();
    const serverPid = (name) => Number(readFileSync(join(dataDir, `servers/${name}.pid`), 'utf8'));
    outcome.result = await work?.({ ...client(url, token), pid: hub.child.pid, serverPid, setupLink });
  } finally {
    if (!hub.child.killed) hub.child.kill();
    outcome.memory = (await hub.ended).memory;
  }
  return outcome;
}
