import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createFolder } from './folder';

function frame(line, index) {
  const header = Buffer.from([1 + (index % 2), 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32BE(Buffer.byteLength(line) + 1, 4);
  return Buffer.concat([header, Buffer.from(`${line}\n`)]);
}

/**
 * A stand-in for Docker's Engine API 1.44, on a temporary socket. `registry` maps an image's name to
 * `{ id, answer, login, startMs, crash }`, and a running container is a web server on loopback that calls `answer`.
 */
export async function serveDocker(registry) {
  const folder = await createFolder();
  const [containers, images, networks] = [new Map(), new Map(), new Set()];
  const calls = [];
  const find = (key) => containers.get(key) ?? [...containers.values()].find(({ id }) => id === key);

  function stop(container) {
    container.server?.close().closeAllConnections();
    Object.assign(container, { status: 'exited', port: undefined, server: undefined });
  }

  async function run(container) {
    const { image, config } = container;
    const env = Object.fromEntries(config.Env.map((pair) => pair.split(/=(.*)/s, 2)));
    const log = (line) => container.lines.push(`${new Date().toISOString().replace('Z', '000000Z')} ${line}`);
    Object.assign(container, { status: image.crash ? 'restarting' : 'running', startedAt: new Date(), log });
    if (image.crash) return log(image.crash);
    const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
      log(`${request.method} ${request.url}`);
      const value = await image.answer({ request, response, env, log });
      if (value !== undefined)
        response.setHeader('content-type', 'application/json').end(JSON.stringify(value));
    });
    // As Docker's forwarder does until the container listens.
    server.on(
      'connection',
      (socket) => Date.now() - container.startedAt < (image.startMs ?? 0) && socket.destroy(),
    );
    container.server = server;
    await once(server.listen(0, '127.0.0.1'), 'listening');
    container.port = server.address().port;
  }

  const inspection = ({ id, name, image, config, status, startedAt, port }) => ({
    Id: id,
    Name: `/${name}`,
    Image: image.id,
    RestartCount: image.crash ? 3 : 0,
    Config: config,
    HostConfig: config.HostConfig,
    State: {
      Status: status,
      Running: ['running', 'restarting'].includes(status),
      OOMKilled: false,
      ExitCode: image.crash ? 1 : 0,
      Error: '',
      StartedAt: startedAt ?? '0001-01-01T00:00:00Z',
    },
    NetworkSettings: {
      Ports: Object.fromEntries(
        Object.keys(port ? config.HostConfig.PortBindings : {}).map((each) => [
          each,
          [{ HostIp: '127.0.0.1', HostPort: String(port) }],
        ]),
      ),
      Networks: { [config.HostConfig.NetworkMode]: { IPAddress: port ? '127.0.0.1' : '' } },
    },
  });

  async function pull(name, encodedLogin) {
    const image = registry[name];
    const { username, password } = JSON.parse(Buffer.from(encodedLogin, 'base64url').toString() || '{}');
    if (!image || (image.login && image.login !== `${username}:${password}`))
      return [404, { message: `pull access denied for ${name}` }];
    await sleep(20);
    const last = image.pullError ? { errorDetail: { message: image.pullError } } : { status: 'Downloaded' };
    if (!image.pullError) images.set(name, image);
    return [
      200,
      Buffer.from([{ status: 'Pulling' }, last].map((each) => `${JSON.stringify(each)}\r\n`).join('')),
    ];
  }

  async function onContainer(container, action, query) {
    if (!container) return [404, { message: 'No such container' }];
    const { State } = inspection(container);
    if (action === 'GET json') return [200, inspection(container)];
    if (action === 'GET logs') {
      const since = new Date(1000 * query.get('since')).toISOString().slice(0, 19);
      const lines = container.lines.filter((line) => line >= since).slice(-(query.get('tail') ?? Infinity));
      return [200, Buffer.concat(lines.map(frame))];
    }
    if (action === 'POST start') {
      if (!networks.has(container.config.HostConfig.NetworkMode))
        return [404, { message: 'network not found' }];
      if (!State.Running) await run(container);
      return [State.Running ? 304 : 204];
    }
    stop(container);
    if (action === 'POST stop') return [State.Running ? 204 : 304];
    containers.delete(container.name);
    return [204];
  }

  async function answer(route, query, body, headers) {
    if (route === 'POST /images/create')
      return pull(query.get('fromImage'), headers['x-registry-auth'] ?? '');
    if (route.startsWith('GET /images/')) {
      const image = images.get(route.slice('GET /images/'.length, -'/json'.length));
      return image ? [200, { Id: image.id }] : [404, { message: 'No such image' }];
    }
    if (route === 'POST /networks/create')
      return networks.has(body.Name)
        ? [409, { message: 'exists' }]
        : [201, { Id: networks.add(body.Name).size }];
    if (route.startsWith('DELETE /networks/')) return [networks.delete(route.split('/')[2]) ? 204 : 404];
    if (route === 'GET /containers/json') {
      const [key, value] = JSON.parse(query.get('filters')).label[0].split('=');
      const labels = Array.from(containers.values(), ({ config }) => config.Labels);
      return [200, labels.filter((each) => each[key] === value).map((Labels) => ({ Labels }))];
    }
    if (route === 'POST /containers/create') {
      const [name, id, image] = [query.get('name'), randomUUID(), images.get(body.Image)];
      if (!/^[a-zA-Z0-9][a-zA-Z0-9_.-]+$/.test(name)) return [400, { message: 'Invalid container name' }];
      if (!image) return [404, { message: `No such image: ${body.Image}` }];
      if (containers.has(name)) return [409, { message: 'Conflict. The container name is already in use' }];
      containers.set(name, { id, name, image, config: body, status: 'created', lines: [] });
      return [201, { Id: id, Warnings: [] }];
    }
    const [, method, key, action = ''] =
      /^(\w+) \/containers\/([^/]+)(?:\/(json|logs|start|stop))?$/.exec(route) ?? [];
    return method
      ? onContainer(find(key), `${method} ${action}`, query)
      : [400, { message: `No route ${route}` }];
  }

  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://docker');
    const route = `${request.method} ${pathname.replace('/v1.44/', '/')}`;
    const [status, body] = await answer(
      route,
      searchParams,
      JSON.parse((await text(request)) || '{}'),
      request.headers,
    );
    calls.push(`${route} ${status}`);
    response.writeHead(status).end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  const socket = join(folder.path, 'engine.sock');
  await once(server.listen(socket), 'listening');

  return {
    env: { TAHINI_MICROSERVICES: 'docker', DOCKER_HOST: `unix://${socket}`, TAHINI_DOCKER_NETWORK: '' },
    images,
    networks,
    calls,
    stop,
    get containers() {
      return [...containers.values()];
    },
    async [Symbol.asyncDispose]() {
      containers.forEach(stop);
      server.close().closeAllConnections();
      await folder[Symbol.asyncDispose]();
    },
  };
}
