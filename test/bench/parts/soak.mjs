// Separate services under steady pushes, while one of them is killed every half minute.
import { randomInt } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createClient } from 'graphql-ws';
import WebSocket from 'ws';
import { follower, receiver, until, writeConfigs } from '../hub.mjs';
import { GROWTH_LIMITS, levelsOf } from '../memory-growth.mjs';
import { withCommas } from '../report.mjs';
import { withServices } from '../services.mjs';
import { stopping } from '../tahini.mjs';

const CHAINS = 50;
const STEPS = 4;
const NEW_PER_PUSH = 10;
/** For each chain, so the hub gets ten a second. */
const PUSH_EVERY_MS = 5000;
const KILL_EVERY_MS = 30_000;
const RETRY_MS = 500;
const SETTLE_MS = 180_000;
/** In a shorter soak, chance may leave a service too little warm time to be judged. */
const MINUTES_TO_JUDGE_ALL = 10;

const OVERVIEW = `{ pipes { id status schedule { description } updatedBy { email } sinkDataset { liveCount } }
  systems { id } }`;

const pause = (ms, signal) => sleep(Math.max(ms, 0), undefined, { signal }).catch(() => undefined);
const anyOf = (items) => items[randomInt(items.length)];
const idsOf = (push) => Array.from({ length: NEW_PER_PUSH }, (_, n) => `${push}-${n}`);

/** Sends a push until it is acknowledged, as a real sender does. Each also raises a counter, whose versions show a replay. */
async function keepPushing(chain, gateways, signal) {
  await pause(randomInt(PUSH_EVERY_MS), signal);
  while (!signal.aborted) {
    const [push, next] = [chain.acknowledged, Date.now() + PUSH_EVERY_MS];
    const body = JSON.stringify([...idsOf(push).map((_id) => ({ _id })), { _id: 'counter', push }]);
    const send = () =>
      anyOf(gateways)
        .json(`/api/receivers/${chain.datasets[0]}/entities`, body)
        .catch((error) => {
          // Only a service that is down may fail a push.
          if (/answered (?!503)/.test(error.message)) throw error;
          chain.repeated++;
        });
    await until('a push to be acknowledged', send, { pauseMs: RETRY_MS, patienceMs: SETTLE_MS });
    chain.acknowledged++;
    await pause(next - Date.now(), signal);
  }
}

async function keepAsking(gateways, signal) {
  for (; !signal.aborted; await pause(1000, signal))
    await anyOf(gateways)
      .query(OVERVIEW)
      .catch(() => undefined);
}

/** Follows the log as the studio does, resuming after each break. Gives the ids of the entries. */
async function keepFollowing({ url }, token, signal) {
  const ids = [];
  let stop;
  signal.addEventListener('abort', () => stop());
  for (; !signal.aborted; await pause(RETRY_MS, signal)) {
    const socket = createClient({
      url: `${url.replace('http', 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams: { authorization: `Bearer ${token}` },
      retryAttempts: 0,
    });
    await new Promise((end) => {
      const query = `subscription { logged(after: "${ids.at(-1) ?? 0}") { id } }`;
      const next = ({ data }) => ids.push(...(data?.logged ?? []).map(({ id }) => Number(id)));
      socket.subscribe({ query }, { next, error: end, complete: end });
      stop = end;
    });
    await Promise.resolve(socket.dispose()).catch(() => undefined);
  }
  return ids;
}

async function keepKilling(services, signal) {
  let kills = 0;
  for (let next = Date.now() + KILL_EVERY_MS; ; next += KILL_EVERY_MS, kills++) {
    await pause(next - Date.now(), signal);
    for (const { name, child } of services.all)
      if (!stopping.signal.aborted && (child.exitCode ?? child.signalCode) !== null)
        throw new Error(`A ${name} service ended by itself.`);
    if (signal.aborted) return kills;
    const victim = anyOf(services.all);
    console.error(`  killing a ${victim.name} service, at ${Math.round(process.uptime())} s`);
    await victim.stop('SIGKILL');
    await victim.start();
  }
}

/** What is wrong with a dataset's versions, if anything. A follower may pass over a count that was outdated. */
export function faultIn(versions, acknowledged) {
  const expected = new Set(Array.from({ length: acknowledged }, (_, push) => idsOf(push)).flat());
  let count = -1;
  for (const { _id, _deleted, push } of versions) {
    if (_deleted) return `"${_id}" is deleted`;
    if (_id !== 'counter' && !expected.delete(_id)) return `"${_id}" is there twice, or was never sent`;
    if (_id === 'counter' && push <= count) return `the counter went from ${count} to ${push}`;
    if (_id === 'counter') count = push;
  }
  if (expected.size > 0) return `${expected.size} entities are missing`;
  return count === acknowledged - 1 ? undefined : `the counter ends at ${count}, not ${acknowledged - 1}`;
}

async function checkDatasets(chains, hub, report) {
  const due = chains.flatMap(({ datasets, acknowledged }) => datasets.map((id) => [id, acknowledged]));
  const hasArrived = async () => {
    const { datasets } = await hub.query('{ datasets { id liveCount } }');
    const counts = new Map(datasets.map(({ id, liveCount }) => [id, liveCount]));
    return due.every(([id, acknowledged]) => counts.get(id) > acknowledged * NEW_PER_PUSH);
  };
  console.error(`  waiting for the last pushes, at ${Math.round(process.uptime())} s`);
  await until('the last pushes', hasArrived, { pauseMs: 1000, patienceMs: SETTLE_MS }).catch(({ message }) =>
    report.fail(`Soak: ${message}`),
  );
  console.error(`  reading the datasets, at ${Math.round(process.uptime())} s`);
  for (const [id, acknowledged] of due) {
    const fault = faultIn(await hub.json(`/api/datasets/${id}/entities`), acknowledged);
    report.agree(`Soak, dataset ${id}`, 'the sender', { fault: 'none' });
    report.agree(`Soak, dataset ${id}`, 'Tahini', { fault: fault ?? 'none' });
  }
}

function checkMemory(services, minutes, report) {
  for (const { name, port, launch } of services.all) {
    const samples = readFileSync(launch.env.MEMORY_SAMPLES, 'utf8').match(/.+/g)?.map(JSON.parse) ?? [];
    for (const measure of Object.keys(GROWTH_LIMITS)) {
      const work = `Soak, ${name} on ${port}, highest ${measure} memory`;
      const levels = levelsOf(samples, measure);
      if (levels) report.add(work, { tahini: levels.highest, 'once warm': levels.first }, { unit: 'MB' });
      else if (minutes < MINUTES_TO_JUDGE_ALL) console.error(`  ${work}: too few samples to judge`);
      else report.fail(`${work}: too few samples to judge.`);
      if (levels?.isFlat === false) report.fail(`${work}: it grew by over ${100 * GROWTH_LIMITS[measure]}%.`);
    }
  }
}

export async function soak({ folder, minutes, report }) {
  const chains = Array.from({ length: CHAINS }, (_, chain) => ({
    datasets: Array.from({ length: STEPS }, (_, step) => `chain-${chain}-${step}`),
    acknowledged: 0,
    repeated: 0,
  }));
  const pipesOf = ({ datasets }) =>
    datasets.map((id, step) => (step === 0 ? receiver(id) : follower(id, datasets[step - 1])));
  writeConfigs(folder, chains.flatMap(pipesOf));
  const sampler = JSON.stringify(fileURLToPath(new URL('../sample-memory.cjs', import.meta.url)));
  function launchOf({ args, env }, { port }) {
    const MEMORY_SAMPLES = join(folder, `memory-${port}.jsonl`);
    writeFileSync(MEMORY_SAMPLES, '');
    return { args, env: { ...env, MEMORY_SAMPLES, NODE_OPTIONS: `--expose-gc --require ${sampler}` } };
  }

  await withServices(folder, { launchOf }, async ({ services, gateways, token }) => {
    await services.start();
    const ending = new AbortController();
    const { signal } = ending;
    setMaxListeners(0, signal);
    const tasks = [
      keepKilling(services, signal),
      Promise.all(gateways.map((gateway) => keepFollowing(gateway, token, signal))),
      keepAsking(gateways, signal),
      ...chains.map((chain) => keepPushing(chain, gateways, signal)),
    ];
    await Promise.race([pause(minutes * 60_000, AbortSignal.any([signal, stopping.signal])), ...tasks]).catch(
      () => undefined,
    );
    ending.abort();
    await Promise.allSettled(tasks);
    // Only warnings and errors are logged.
    console.error(services.printed('stderr'));
    const [kills, logs] = await Promise.all(tasks);
    stopping.signal.throwIfAborted();

    const sum = (key) => chains.reduce((total, chain) => total + chain[key], 0);
    const entities = withCommas(sum('acknowledged') * NEW_PER_PUSH);
    report.setting.push(
      `a soak of ${minutes} minutes with ${kills} kills, ${entities} entities acknowledged and ${sum('repeated')} pushes sent again`,
    );
    checkMemory(services, minutes, report);
    await checkDatasets(chains, gateways[0], report);
    if (logs.some((ids) => ids.length === 0 || ids.some((id, at) => id <= ids[at - 1])))
      report.fail('Soak: a subscriber got nothing of the log, or an entry twice or out of order.');
  });
}
