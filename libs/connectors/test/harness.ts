import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { Problem } from '@tahini/sdk';
import { connectors } from '../src';

/** A server on the loopback interface that records its requests. */
export async function serve(handle, tls?) {
  const requests = [];
  const record = (request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    handle(request, response, new URL(request.url, 'http://127.0.0.1').searchParams);
  };
  const server = tls ? createSecureServer(tls, record) : createServer(record);
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as { port: number };
  return {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`,
    port,
    requests,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export const answering =
  (body, status = 200, headers = {}) =>
  (_, response) =>
    response.writeHead(status, headers).end(body);

export async function* inPieces(content, size = Infinity) {
  const bytes = Buffer.from(content);
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

const secret = (name) => `secret {{${name}`;

/** What the hub gives a system. Share one between connections, as the runs of a hub do. */
export function systemContext() {
  let stored;
  let turn = Promise.resolve();
  const [hidden, logged] = [[], []];
  const update = (change) => {
    const result = turn.then(async () => (stored = await change(stored)));
    turn = result.catch(() => {});
    return result;
  };
  return {
    id: 'system',
    hubId: '00000000-0000-4000-8000-000000000000',
    secret,
    memory: { read: async () => stored, update },
    hide: (secret) => hidden.push(secret),
    log: (message) => logged.push(message),
    hidden,
    logged,
  };
}

/** `config` is that of a system, by default a `system:url`. */
export function connect({ type = 'system:url', ...config }, context = systemContext()) {
  const definition = connectors.systems.find((each) => each.type === type || each.aliases?.includes(type));
  const connection = definition.connect(definition.config.parse(config), context);
  return Object.assign(connection, { [Symbol.asyncDispose]: () => connection.close() });
}

const contextOf = (system, more) => ({
  system,
  pipeId: 'pipe',
  secret,
  signal: new AbortController().signal,
  conceal: (entity) => entity,
  log: () => {},
  ...more,
});

/** Runs a source as the pump does. `system` is the config of one. */
export async function* batchesOf(source, config, { system, ...context }: Record<string, unknown> = {}) {
  await using connection = system && connect(system);
  const defaults = {
    isChronological: false,
    resumeFrom: () => {},
    skipSlice: (_, cause) => {
      throw cause;
    },
  };
  yield* source.read(source.config.parse(config), contextOf(connection, { ...defaults, ...context }));
}

/** Runs a sink as the pump does, with one `send` for each batch. */
export async function send(sink, config, batches, { system, ...context }: Record<string, unknown> = {}) {
  await using connection = system && connect(system);
  const all = contextOf(connection, {
    isFull: false,
    isFirst: false,
    stamp: async () => BigInt(Date.now()) * 1_000_000n,
    ...context,
  });
  const sender = await sink.open(sink.config.parse(config), all);
  try {
    for (const batch of batches) await sender.send(batch);
    await sender.finish?.({ isComplete: all.isFull });
  } finally {
    await sender.close?.();
  }
}

/** Gives what each entity becomes. */
export async function apply(
  transform,
  config,
  entities,
  { system, ...context }: Record<string, unknown> = {},
) {
  await using connection = system && connect(system);
  const transformer = await transform.open(transform.config.parse(config), contextOf(connection, context));
  try {
    return await transformer.apply(entities);
  } finally {
    await transformer.close?.();
  }
}

export async function read(source, config, context?) {
  const entities = [];
  for await (const batch of batchesOf(source, config, context)) entities.push(...batch);
  return entities;
}

export async function problemOf(work) {
  try {
    await work;
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
  throw new Error('It did not fail.');
}

/** Reads `content` as a file of the project, in pieces of `size` bytes. */
export const readFile = (source, content, config, { size = Infinity, ...context } = {}) =>
  read(source, config, { files: { read: () => inPieces(content, size) }, ...context });

/** The bytes that a publisher serves. */
export async function published(publisher, config, ...batches) {
  const pieces = [];
  for await (const piece of publisher.publish(publisher.config.parse(config), batches).body)
    pieces.push(Buffer.from(piece));
  return Buffer.concat(pieces);
}
