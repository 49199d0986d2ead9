import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { serve } from '@tahini/testing';

export const jobsPlugin = fileURLToPath(new URL('jobs-plugin', import.meta.url));

/**
 * Another company's job server, with logins, projects, tasks and jobs. It does not heed idempotency keys, but lists them.
 * `calls` has each change that it has made. While `isDown` it answers 503, and `mute` names calls whose answers get lost.
 */
export async function serveJobs() {
  const state = {
    things: { projects: new Map(), tasks: new Map(), jobs: new Map() },
    sessions: new Map(),
    logins: [],
    calls: [],
    isDown: false,
    lifeMs: 3_600_000,
    mute: undefined,
    /** What each new job starts with. */
    job: { askAgainInMs: 50 },
  };
  let count = 0;
  const api = await serve(async ({ url, request, response }) => {
    const { method, headers } = request;
    const [, kind, id] = url.pathname.split('/');
    const body = JSON.parse((await text(request)) || '{}');
    const end = (status, said = '') => void response.writeHead(status).end(said);
    if (kind === 'pages') return end(200, `The page ${url.pathname}`);
    if (state.isDown) return end(503);
    if (kind === 'login') {
      const token = randomUUID();
      state.sessions.set(token, body.user);
      state.logins.push({ ...body, token });
      return { token, lifeMs: state.lifeMs };
    }
    if (!state.sessions.has(headers.authorization)) return end(401);
    if (kind === 'logout') return state.sessions.delete(headers.authorization);
    const things = state.things[kind];
    if (method === 'GET') return id ? (things.get(id) ?? null) : [...things.values()];
    if (body.script === 'bad') return end(400, `No such script, says ${headers.authorization}.`);

    const own = id ?? `${kind[0]}${++count}`;
    const fresh = { id: own, key: headers['x-key'], by: state.sessions.get(headers.authorization) };
    const thing = { ...(things.get(own) ?? { ...fresh, ...(kind === 'jobs' && state.job) }), ...body };
    if (method === 'DELETE') things.delete(own);
    else things.set(own, thing);
    state.calls.push(`${method} ${kind} ${thing.name ?? ''}`.trim());
    if (state.mute?.call !== `${method} ${kind}`) return thing;
    if (state.mute.hangsUp) response.destroy();
    state.mute = undefined;
  });
  const all = (kind) => () => [...state.things[kind].values()];
  return Object.assign(state, api, { projects: all('projects'), tasks: all('tasks'), jobs: all('jobs') });
}
