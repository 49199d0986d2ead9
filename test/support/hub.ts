import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createClient } from 'graphql-ws';
import WebSocket from 'ws';
import { issueToken } from '@tahini/keys';
import { HUB_FLAGS, spawnTahini, tahini } from './command';
import { eventually } from './eventually';
import { configFiles, createFolder } from './folder';
import { createHubDatabase, redisUrl } from './servers';
import { planServices } from './services.mjs';

/** Whether hubs are the separate services, which have no data folder. */
export const isSeparate = Boolean(process.env.TAHINI_TEST_SEPARATE);

/** What `tahini token` prints, without the cost of a process. */
const tokenOf = (key) => issueToken(Buffer.from(key.trim()), new Date(Date.now() + 86_400_000));

async function launch(args, env, program) {
  const started = spawnTahini(['start', ...args, '--port', '0'], { env, program });
  await eventually(() => {
    if (started.child.exitCode === null && !/running at \S+\n/.test(started.output.stdout))
      throw new Error('No hub yet.');
  }, 90_000);
  const url = /running at (\S+)/.exec(started.output.stdout)?.[1];
  if (!url) throw new Error(`The hub did not start: ${(await started.ended).stderr}`);
  return { ...started, urls: [url], signal: (name) => started.child.kill(name) };
}

async function launchSeparate(services, projectArgs, env) {
  const prepared = projectArgs.length > 0 ? await tahini(['prepare', ...projectArgs], { env }) : undefined;
  if (prepared?.status) throw new Error(`The hub did not start: ${prepared.stderr}`);
  for (const { output } of services.all) Object.assign(output, { stdout: '', stderr: '' });
  await services.start();
  const output = {
    get stdout() {
      return services.printed('stdout');
    },
    get stderr() {
      return (prepared?.stderr.replace(/.*\n$/, '') ?? '') + services.printed('stderr');
    },
  };
  return {
    output,
    urls: services.named('gateway').map(({ url }) => url),
    signal: (name) => services.all.forEach(({ child }) => child.kill(name)),
    get ended() {
      return Promise.all(services.all.map(({ ended }) => ended)).then((statuses) => ({
        status: statuses.find((status) => status !== 0) ?? (statuses.includes(null) ? null : 0),
        ...output,
      }));
    },
  };
}

/**
 * The built `tahini start`, on a free port and a database of its own. Give `configs` and `files` for a temporary
 * project, or `project` for a folder that exists. With `privateServers` it runs its own Postgres and Redis.
 * `program` is another installation's command.
 *
 * With `separate`, which are options of `planServices`, it is the services of `tahini serve`, and requests go to the
 * two gateways in turn. TAHINI_TEST_SEPARATE=1 chooses that for every hub that needs nothing of `tahini start`.
 */
export async function startHub({
  configs = [],
  files = {},
  project = undefined,
  privateServers = false,
  env: more = {},
  options = [],
  dataDir: givenDataDir = undefined,
  program = undefined,
  separate = isSeparate && !privateServers && !program && options.length === 0 ? {} : undefined,
} = {}) {
  const folder = await createFolder({ ...configFiles(...configs), ...files });
  const database = privateServers ? undefined : await createHubDatabase();
  const env = {
    ...(database && { DATABASE_URL: database.url, REDIS_URL: redisUrl() }),
    ...(separate && { TAHINI_KEY: randomUUID(), TAHINI_LOG_FORMAT: 'text' }),
    ...more,
  };
  const dataDir = givenDataDir ?? join(folder.path, '.tahini');
  const projectArgs = project ? [project] : configs.length > 0 ? [folder.path] : [];
  const services =
    separate && (await planServices(env, { project: projectArgs[0], nodeFlags: HUB_FLAGS, ...separate }));
  const begin = () =>
    services
      ? launchSeparate(services, projectArgs, env)
      : launch([...projectArgs, '--data-dir', dataDir, ...options], env, program);
  let turn = 0;
  const nextUrl = () => running.urls[turn++ % running.urls.length];
  const command = (...words) => tahini([...words, '--data-dir', dataDir], { env, program });
  let running = await begin();
  const token = await tokenOf(
    env.TAHINI_KEY ?? process.env.TAHINI_KEY ?? (await readFile(join(dataDir, 'hub.key'), 'utf8')),
  );
  const authorization = `Bearer ${token}`;
  const sockets = [];

  async function request(method, path, body = undefined) {
    const isRaw = typeof body === 'string' || body instanceof URLSearchParams;
    const headers = { authorization, ...(!isRaw && { 'content-type': 'application/json' }) };
    const response = await fetch(nextUrl() + path, {
      method,
      headers,
      body: isRaw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, text, body: JSON.parse(text) };
  }

  async function query(text, variables = {}) {
    const { body } = await request('POST', '/graphql', { query: text, variables });
    if (body.errors)
      throw Object.assign(
        new Error(
          body.errors[0].message +
            (body.errors[0].extensions?.code === 'internal-error' ? running.output.stderr : ''),
        ),
        body.errors[0].extensions,
      );
    return body.data;
  }

  async function stop(signal = 'SIGTERM') {
    running.signal(signal);
    return running.ended;
  }

  return {
    get url() {
      return running.urls[0];
    },
    get setupLink() {
      return /\S+\/setup#\S+/.exec(running.output.stdout)?.[0];
    },
    get stderr() {
      return running.output.stderr;
    },
    token,
    folder,
    dataDir,
    env,
    services,
    databaseUrl: database?.url,
    command,
    request,
    query,
    stop,
    signal: (name) => running.signal(name),
    async start() {
      running = await begin();
    },
    /** Starts the pump, and gives the run when it has ended. */
    async run(pipeId, confirm = false) {
      const start =
        'mutation ($pipeId: ID!, $confirm: Boolean!) { startPump(pipeId: $pipeId, confirmDeletes: $confirm) { id } }';
      const { id } = (await query(start, { pipeId, confirm })).startPump;
      const fields = 'id status finishedAt entitiesRead entitiesWritten entitiesDeleted error errorCode';
      return eventually(async () => {
        const { run } = await query(`query ($id: ID!) { run(id: $id) { ${fields} } }`, { id });
        if (!run.finishedAt) throw new Error(`The run of ${pipeId} is still ${run.status}.`);
        return run;
      });
    },
    async live(dataset) {
      const { status, body } = await request(
        'GET',
        `/api/datasets/${encodeURIComponent(dataset)}/entities?history=false&deleted=false`,
      );
      return status === 404 ? [] : body;
    },
    /** The list that it gives grows with each event. */
    subscribe(text, variables = {}) {
      const url = `${nextUrl().replace('http', 'ws')}/graphql`;
      const client = createClient({
        url,
        webSocketImpl: WebSocket,
        connectionParams: { authorization },
        retryAttempts: 0,
      });
      const events = [];
      const keep = (event) => events.push(event.errors ?? event.data ?? event);
      client.subscribe({ query: text, variables }, { next: keep, error: keep, complete: () => undefined });
      sockets.push(client);
      return events;
    },
    async [Symbol.asyncDispose]() {
      await Promise.allSettled(sockets.map((client) => client.dispose()));
      await stop();
      await database?.[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}
