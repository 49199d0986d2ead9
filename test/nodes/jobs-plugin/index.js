import { definePlugin, Problem, SessionRefused } from 'tahini/sdk';

async function call({ system, session, key, signal }, method, path, body) {
  const response = await fetch(`${system.url}/${path}`, {
    method,
    signal,
    headers: { authorization: session?.token ?? '', 'x-key': key ?? '' },
    body: JSON.stringify(body),
  });
  if (response.status === 401) throw new SessionRefused();
  if (response.status === 400) throw new Problem('refused', { problem: await response.text() });
  if (!response.ok) throw new Error(`The job server answered ${response.status}.`);
  return response.json();
}

const mirrored = (kind, bodyOf) => ({
  create: (context) => call(context, 'POST', kind, bodyOf(context)),
  update: (context, { id }) => call(context, 'PUT', `${kind}/${id}`, bodyOf(context)),
  delete: (context, { id }) => call(context, 'DELETE', `${kind}/${id}`),
  list: async (context) => (await call(context, 'GET', kind)).map((remote) => ({ key: remote.key, remote })),
});

const taskOf = ({ node, config, project }) => ({ name: node.name, project: project.id, ...config });

const SCRIPT = '<script>fetch("/api/health?script-ran")</script>';

const local = {
  throw() {
    throw new Error('It broke.');
  },
  hang: () => new Promise(() => undefined),
  stray: () =>
    new Promise(() =>
      setTimeout(() => {
        throw new Error('It broke later.');
      }),
    ),
  flood: ({ results }) =>
    results.text(
      'endless',
      (function* () {
        for (;;) yield 'x'.repeat(100_000);
      })(),
    ),
  note: ({ results }) => results.text('note', 'Done.'),
  async write({ results }) {
    await results.text('note', ['one ', Buffer.from('två')]);
    await results.html('page', `<h1>A report</h1>${SCRIPT}`);
    await results.image(
      'dot',
      'image/svg+xml',
      `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">${SCRIPT}<circle cx="20" cy="20" r="9"/></svg>`,
    );
    await results.table(
      'many',
      Array.from({ length: 20_000 }, (_, n) => ({ n, big: 2n ** 70n, text: '=1+1' })),
    );
  },
  async quote({ config, datasets, results, log }) {
    const rows = [];
    for await (const { entities } of datasets.read(config.dataset)) rows.push(...entities);
    log(`It holds ${rows.map(({ name }) => name)}.`);
    await results.table('rows', rows, ['_id', 'name']);
  },
  async ask({ hubUrl, hubToken, variables, earlierSteps, user, results, log }) {
    const token = await hubToken();
    log(`With ${token}.`);
    const headers = { authorization: `Bearer ${token}` };
    const statusOf = async (method) => (await fetch(`${hubUrl}/api/env`, { method, headers })).status;
    const earlier = (await earlierSteps()).map(({ id, results }) => [id, ...results.map(({ name }) => name)]);
    const statuses = [await statusOf('GET'), await statusOf('PUT')];
    await results.text('answer', JSON.stringify({ token, statuses, variables, earlier, user: user.email }));
  },
};

export default definePlugin({
  security: {
    async login(context) {
      const { token, lifeMs } = await call(context, 'POST', 'login', {
        user: context.user.name,
        key: context.system.key,
      });
      return { session: { token }, expiresAt: new Date(Date.now() + lifeMs) };
    },
    logout: (context) => call(context, 'POST', 'logout'),
  },
  projects: {
    ...mirrored('projects', ({ runset }) => ({ name: runset.name })),
    get: (context, { id }) => call(context, 'GET', `projects/${id}`),
  },
  nodes: {
    'jobs.run': {
      ...mirrored('tasks', taskOf),
      copy: (context, { id }) => call(context, 'POST', 'tasks', { ...taskOf(context), copyOf: id }),
      refresh: (context, { id }) => call(context, 'GET', `tasks/${id}`),
      setReadOnly: (context, { id }, isLocked) => call(context, 'PUT', `tasks/${id}`, { isLocked }),
      validate: ({ config }) => (config.size > 100 ? 'It is too large.' : undefined),
      submit: (context) =>
        call(context, 'POST', 'jobs', { task: context.remote.id, callback: context.callbackUrl }),
      find: async (context) => (await call(context, 'GET', 'jobs')).find(({ key }) => key === context.key),
      async status(context, { id, seen = 0 }) {
        const { state = 'running', lines = [], ...rest } = await call(context, 'GET', `jobs/${id}`);
        return { ...rest, state, log: lines.slice(seen), handle: { id, seen: lines.length } };
      },
      result: (context, { id }) => context.results.text('output', `Job ${id} has ended.`),
      cancel: (context, { id }) => call(context, 'PUT', `jobs/${id}`, { state: 'cancelled' }),
    },
    'jobs.local': { execute: (context) => local[context.config.does](context) },
    'jobs.manual': { execute() {} },
  },
});
