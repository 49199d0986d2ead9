import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { ROLE } from '@tahini/policy';
import { Store } from '@tahini/store';
import {
  configFiles,
  createHubDatabase,
  createFolder,
  embedded,
  eventually,
  manual,
  pipe,
  runset,
  schedule,
  startHub,
  tahini,
  startMailpit,
} from '@tahini/testing';
import { callerWith, member, tokenHolder } from '../access/callers';
import { jobsPlugin, serveJobs } from './job-server';
import { orders } from './orders';
import { runsetsOf } from './runsets-of';

// Five tests at a time share one worker, and some wait out its back-offs.
jest.setTimeout(180_000);

const env = { TAHINI_PLUGINS: jobsPlugin };
const servers = [];
let hub, store, mailpit, save, start, runOf, ended, run, linesOf, fileOf;

beforeAll(async () => {
  const people = pipe('people', embedded({ _id: 'a', name: 'Kari' }, { _id: 'b', name: 'Ola' }), manual);
  [hub, mailpit] = await Promise.all([
    startHub({ configs: [people, pipe('orders', embedded(...orders), manual)], env }),
    startMailpit(),
  ]);
  // One process knows its address. Of several gateways none is the hub's, so the manual says to save it.
  if (hub.services) {
    const policy = `hubUrl: "${hub.url}", allowsSignUp: true, allowsPasswords: true`;
    await hub.query(`mutation { setLoginPolicy(${policy}) { hubUrl } }`);
  }
  store = await Store.open(hub.databaseUrl);
  ({ save, start, runOf, ended, run, linesOf, fileOf } = runsetsOf(hub));
  await hub.request('PUT', '/api/secrets', { 'job-key': 'the key of the job server' });
  await Promise.all([hub.run('people'), hub.run('orders')]);
});
afterAll(async () => {
  await store?.close();
  await Promise.all([hub, mailpit, ...servers].map((each) => each?.[Symbol.asyncDispose]()));
});

/** A job server of the test's own, and a system for it. */
async function jobServer(id) {
  const server = Object.assign(await serveJobs(), { job: { askAgainInMs: 300 } });
  servers.push(server);
  await hub.request('POST', '/api/systems', {
    _id: id,
    type: 'system:jobs',
    url: server.url,
    key: '$SECRET(job-key)',
  });
  return server;
}
const job = (system, id, script = 'a', more = {}) => ({
  type: 'jobs.run',
  id,
  system,
  config: { script },
  ...more,
});
const local = (does, more = {}, config = {}) => ({
  type: 'jobs.local',
  id: does,
  config: { does, ...config },
  ...more,
});
const changesOf = async (id) =>
  (await hub.query(`{ mirrorChanges(runsetId: "${id}") { id nodeId action tries error } }`)).mirrorChanges;
const inStep = (id) => eventually(async () => expect(await changesOf(id)).toEqual([]));
const refresh = (id) => hub.query(`mutation { refreshMirrors(runsetId: "${id}") }`);
const cancel = (id) => hub.query(`mutation { cancelRunsetRun(id: ${id}) { id } }`);
const submitted = (server, count = 1) =>
  eventually(() => (expect(server.jobs()).toHaveLength(count), server.jobs().at(-1)));

test.concurrent('a project and its tasks follow the runset, in order', async () => {
  const server = await jobServer('mirrored');
  const [one, two] = [
    job('mirrored', 'one'),
    job('mirrored', 'two', 'a', { copy_of: 'one', read_only: true }),
  ];
  await save(runset('mirror', { pipelines: [two, one] }));
  await inStep('mirror');
  expect(server.calls.splice(0)).toEqual([
    'POST projects mirror',
    'POST tasks one',
    'POST tasks two',
    'PUT tasks two',
  ]);
  expect(server.tasks()).toMatchObject([
    { id: 't2', project: 'p1', script: 'a', size: 1 },
    { copyOf: 't2', isLocked: true },
  ]);
  expect((await hub.query('{ runset(id: "mirror") { pages { nodeId url } } }')).runset.pages).toEqual([
    { nodeId: null, url: `${server.url}/pages/p1` },
    { nodeId: 'two', url: `${server.url}/pages/p1/t3` },
    { nodeId: 'one', url: `${server.url}/pages/p1/t2` },
  ]);

  await save(runset('mirror', { name: 'Mirror', pushers: [job('mirrored', 'one', 'b')] }));
  await inStep('mirror');
  expect(server.calls.splice(0)).toEqual(['PUT projects Mirror', 'PUT tasks one', 'DELETE tasks two']);

  server.things.tasks.clear();
  await refresh('mirror');
  await eventually(() => expect(server.tasks()).toMatchObject([{ name: 'one', script: 'b' }]));
  await expect(hub.query('mutation { deleteSystem(id: "mirrored") }')).rejects.toThrow(/runset "mirror"/);
  await hub.query('mutation { deleteRunset(id: "mirror") }');
  await inStep('mirror');
  expect(server.calls).toEqual(['POST tasks one', 'DELETE tasks one', 'DELETE projects Mirror']);
});

test.concurrent('a runset that is saved with errors, or lacks its plugin, loses no task', async () => {
  const server = await jobServer('kept');
  const upload = async (pushers) =>
    expect(
      (await hub.request('PUT', '/api/config/kept?force=true', [runset('kept', { pushers })])).status,
    ).toBe(200);
  const steps = [job('kept', 'one'), job('kept', 'two')];
  await upload(steps);
  await inStep('kept');
  for (const faulty of [
    'one',
    [job('kpet', 'one')],
    [steps[0], { ...steps[1], type: 'unloaded.run' }],
    steps,
  ])
    await upload(faulty);
  await inStep('kept');
  expect(server.calls).toEqual(['POST projects kept', 'POST tasks one', 'POST tasks two']);
});

test.concurrent('an outage, a lost answer and a refusal lose no change and double none', async () => {
  const server = await jobServer('flaky');
  server.isDown = true;
  await save(runset('outage', { pipelines: [job('flaky', 'one')] }));
  await save(
    runset('outage', {
      pipelines: [job('flaky', 'one', 'b'), job('flaky', 'two', 'bad'), job('flaky', 'three')],
    }),
  );
  const failed = await run('outage');
  expect(failed.steps[0].error).toMatch(/could not create the project in "flaky".*503/);
  expect(
    (await changesOf('outage')).map(({ action, nodeId }) => `${action.toLowerCase()} ${nodeId}`),
  ).toEqual([...['create null', 'create one', 'update one', 'create two', 'create three']]);

  Object.assign(server, { isDown: false, mute: { call: 'POST tasks', hangsUp: true } });
  await refresh('outage');
  await eventually(async () =>
    expect((await changesOf('outage'))[0]).toMatchObject({
      nodeId: 'two',
      error: 'No such script, says ***.',
    }),
  );
  await save(
    runset('outage', {
      pipelines: [job('flaky', 'one', 'b'), job('flaky', 'two', 'good'), job('flaky', 'three', 'bad')],
    }),
  );
  await eventually(async () => {
    const [first] = await changesOf('outage');
    expect(first).toMatchObject({ nodeId: 'three', error: expect.any(String) });
    await hub.query(`mutation { discardMirrorChange(id: ${first.id}) }`);
  });
  await inStep('outage');
  await save(runset('unrelated', { pipelines: [local('note')] }));
  expect(await changesOf('outage')).toEqual([]);
  expect(server.projects()).toHaveLength(1);
  expect(server.tasks().map(({ name, script }) => [name, script])).toEqual([
    ['one', 'b'],
    ['two', 'good'],
  ]);
});

test.concurrent('a long task is followed through an outage, and its callback ends the wait', async () => {
  const server = await jobServer('long');
  await save(runset('long', { pickers: [job('long', 'job')], pipelines: [local('note')] }));
  const stream = hub.subscribe('subscription { logged(after: 0) { path message } }');
  const id = await start('long');
  const task = await submitted(server);
  Object.assign(task, { progress: 0.5, lines: ['first', `as ${server.logins[0].token}`] });
  await eventually(async () =>
    expect((await runOf(id)).steps[0]).toMatchObject({ status: 'RUNNING', progress: 0.5 }),
  );

  server.isDown = true;
  await eventually(async () => expect((await runOf(id)).steps[0].trouble).toMatch(/503/));
  server.sessions.clear();
  server.isDown = false;
  Object.assign(task, { lines: [...task.lines, 'third'], warning: 'Slow.', askAgainInMs: 3_600_000 });
  await eventually(async () => expect(await linesOf('long/job')).toContain('third'));
  const waiting = `select from node_task where run_id = ${id} and lease is null and due_at > now() + interval '50 minutes'`;
  await eventually(async () => expect((await store.query(waiting)).rowCount).toBe(1));

  Object.assign(task, { state: 'succeeded', warning: undefined });
  const post = async (url) => (await fetch(url, { method: 'POST', body: 'anything' })).status;
  expect(await post(`${task.callback.slice(0, -4)}AAAA`)).toBe(404);
  expect(await post(task.callback)).toBe(204);
  const { status, steps } = await ended(id);
  expect(status).toBe('SUCCEEDED');
  expect((await fileOf(steps[0].results[0])).text).toBe(`Job ${task.id} has ended.`);
  expect(await post(task.callback)).toBe(404);
  expect(server.jobs()).toHaveLength(1);
  const streamed = () =>
    stream.flatMap(({ logged }) => logged).filter(({ path }) => path === 'runsets/long/job');
  await eventually(() =>
    expect(streamed().map(({ message }) => message)).toEqual([
      expect.stringMatching(/^Began in run/),
      ...[
        'Submitted.',
        'first',
        'as ***',
        expect.stringMatching(/^Warning: .*503/),
        'It answers again.',
        'third',
      ],
      ...['Warning: Slow.', expect.stringMatching(/^Succeeded/)],
    ]),
  );
});

test.concurrent('a session is kept sealed for each user, and renewed before it ends', async () => {
  const server = await jobServer('logins');
  const kari = await member(hub, 'kari@example.org', ROLE.developer);
  server.job = { state: 'succeeded' };
  await save(runset('logins', { pipelines: [job('logins', 'job')] }));
  await run('logins');
  expect(server.logins).toMatchObject([{ user: 'Command line', key: 'the key of the job server' }]);

  Object.assign(server, { lifeMs: 1200, job: { askAgainInMs: 300 } });
  const id = await start('logins', kari);
  await submitted(server, 2);
  await eventually(() => expect(server.logins.length).toBeGreaterThanOrEqual(3));
  await cancel(id);
  expect(server.jobs().map(({ by }) => by)).toEqual(['Command line', 'kari@example.org']);
  expect(server.logins[2].user).toBe('kari@example.org');
  const { rows } = await store.query(
    `select encode(sealed, 'escape') as text from system_memory where system_id like 'logins/%'
     union all select spec::text || coalesce(handle, '') from node_task union all select message from log_entry`,
  );
  for (const { token } of server.logins) expect(JSON.stringify(rows)).not.toContain(token);
});

test.concurrent('a cancel and the time limit reach the other system, also after an outage', async () => {
  const server = await jobServer('stopped');
  await save(runset('stopped', { pipelines: [job('stopped', 'job'), local('note')] }));
  const id = await start('stopped');
  await submitted(server);
  await eventually(async () => expect(await linesOf('stopped/job')).toContain('Submitted.'));
  server.isDown = true;
  await cancel(id);
  expect(await runOf(id)).toMatchObject({
    status: 'CANCELLED',
    steps: [{ status: 'CANCELLED' }, { status: 'WAITING' }],
  });
  await eventually(async () => expect((await runOf(id)).steps[0].trouble).toMatch(/\.cancel: .*503/));
  server.isDown = false;
  await eventually(() => expect(server.jobs()).toMatchObject([{ state: 'cancelled' }]));

  await save(
    runset('stopped', { pipelines: [job('stopped', 'job', 'a', { time_limit: 3600 }), local('note')] }),
  );
  await hub.query(`mutation { resumeRunsetRun(id: ${id}) { id } }`);
  await submitted(server, 2);
  // A short limit could pass before there is a job to cancel.
  await store.query(`update node_task set started_at = started_at - interval '1 hour' where run_id = ${id}`);
  expect((await ended(id)).steps[0].error).toMatch(/time limit of 3600 s/);
  await eventually(() =>
    expect(server.jobs()).toMatchObject([{ state: 'cancelled' }, { state: 'cancelled' }]),
  );
});

test.concurrent(
  'a plugin that throws, never answers or writes without end fails only its own step',
  async () => {
    const faults = {
      throw: /"jobs.local".execute: It broke\./,
      hang: /time limit/,
      stray: /It broke later/,
      flood: /larger than 10 MiB/,
    };
    const steps = await Promise.all(
      Object.keys(faults).map(async (does) => {
        await save(runset(does, { pipelines: [local(does, does === 'hang' ? { time_limit: 1 } : {})] }));
        return (await run(does)).steps[0];
      }),
    );
    expect(steps).toMatchObject(
      Object.values(faults).map((error) => ({
        status: 'FAILED',
        error: expect.stringMatching(error),
        results: [],
      })),
    );
    expect((await store.query(`select from node_result where name = 'endless'`)).rowCount).toBe(0);
    expect(hub.stderr).not.toMatch(/failed/);
  },
);

test.concurrent('results are kept whole, and served so that they can run nothing', async () => {
  await save(runset('written', { pipelines: [local('write')] }));
  const [note, page, dot, many] = (await run('written')).steps[0].results;
  expect((await fileOf(note)).text).toBe('one två');
  for (const result of [page, dot]) {
    const { headers } = await fileOf(result);
    expect(headers.get('content-security-policy')).toMatch(/^sandbox; default-src 'none'/);
    expect(headers.get('content-disposition')).toMatch(/^attachment/);
  }
  const csv = (await fileOf(many)).text.split('\r\n');
  expect([csv.length, csv[0], csv[20_000]]).toEqual([
    20_002,
    'n,big,text',
    "19999,1180591620717411303424,'=1+1",
  ]);
  const { nodeResult } = await hub.query(
    `{ nodeResult(id: ${many.id}) { rowCount rows(skip: 9000, first: 1000) } }`,
  );
  expect(nodeResult.rowCount).toBe(20_000);
  expect(nodeResult.rows.map((row) => JSON.parse(row).n)).toEqual(
    Array.from({ length: 1000 }, (_, n) => 9000 + n),
  );
});

test.concurrent(
  "a node has its user's rights, and what it has read stays closed to those who are denied it",
  async () => {
    const [operator, developer] = [
      await member(hub, 'ola@example.org', ROLE.operator),
      await tokenHolder(hub, ROLE.developer),
    ];
    const quote = local('quote', { datasets: { rows: 'names' } }, { dataset: '$ENV(whose)' });
    const config = runset('rights', { parameters: { whose: 'people' }, pipelines: [quote, local('ask')] });
    await save(config);
    const { id, steps } = await run('rights', operator);
    const { token, ...answer } = JSON.parse((await fileOf(steps[1].results[0])).text);
    expect(answer).toEqual({
      statuses: [200, 403],
      variables: { whose: 'people' },
      earlier: [['quote', 'rows']],
      user: 'ola@example.org',
    });
    expect(
      (await callerWith(hub, { authorization: `Bearer ${token}` }).request('GET', '/api/pipes')).status,
    ).toBe(401);
    expect(await linesOf('rights/ask')).toContain('With ***.');
    expect(await hub.live('names')).toMatchObject([{ _id: 'a', name: 'Kari' }, { _id: 'b' }]);

    const seen = async () =>
      [
        JSON.stringify(await developer.graph(`{ runsetRun(id: ${id}) { steps { results { rows } } } }`)),
        ...(await Promise.all(
          [
            `/api/results/${steps[0].results[0].id}`,
            '/api/log?path=runsets/rights',
            '/api/datasets/names/entities',
          ].map(async (path) => (await developer.request('GET', path)).text),
        )),
      ].map((text) => text.includes('Kari'));
    expect(await seen()).toEqual([true, true, true, true]);
    await hub.request('PUT', '/api/permissions/datasets/people', [['deny', [ROLE.developer], ['read_data']]]);
    expect(await seen()).toEqual([false, false, false, false]);
    expect((await developer.request('GET', `/api/results/${steps[1].results[0].id}`)).status).toBe(403);
    expect(await developer.refusal('mutation { startRunset(id: "rights") { id } }')).toMatch(
      /read_data on the dataset "people"/,
    );

    await jobServer('closed');
    await hub.request('PUT', '/api/permissions/systems/closed', [['deny', [ROLE.developer], ['write_data']]]);
    const refusalOf = (each) =>
      developer.refusal('mutation ($text: String!) { saveRunset(text: $text) { id } }', {
        text: JSON.stringify(each),
      });
    expect(await refusalOf({ ...config, _id: 'mine', pipelines: [{ ...quote, datasets: {} }] })).toMatch(
      /read_data on the dataset "people"/,
    );
    expect(await refusalOf(runset('mine', { pushers: [job('closed', 'job')] }))).toMatch(
      /write_data on the system "closed"/,
    );
  },
);

test.concurrent('nodes are checked against their manifests, on saving and by tahini check', async () => {
  const faulty = runset('faulty', {
    pipelines: [
      { type: 'jobs.run', system: 'nowhere', config: { size: 'big', scrip: 'a' } },
      { type: 'jobs.rnu' },
      { type: 'jobs.local', config: { does: '$SECRET(job-key)' } },
      { type: 'jobs.local' },
      { type: 'jobs.manual' },
      { type: 'other.thing' },
    ],
  });
  await expect(save(faulty)).rejects.toThrow(/There is no step of the type "jobs.rnu"/);
  await using folder = await createFolder(configFiles(faulty, schedule('nightly', 'faulty', '0 3 * * *')));
  const { stdout } = await tahini(['check', folder.path, '--json'], { env });
  expect(
    JSON.parse(stdout)
      .map(({ severity, code, path }) => `${severity} ${code} ${path}`)
      .sort(),
  ).toEqual([
    'error invalid-option pipelines[0].config.script',
    'error invalid-option pipelines[0].config.size',
    'error repeated-step pipelines[3]',
    'error secret-in-node pipelines[2].config',
    'error step-not-scheduled runset',
    'error unknown-system pipelines[0].system',
    'error unsupported-step pipelines[1]',
    'unsupported unsupported-step pipelines[5]',
    'warning step-cannot-run runset',
    'warning step-cannot-run runset',
    'warning unused-option pipelines[0].config.scrip',
  ]);
});

test.concurrent('the shipped plugins check a dataset, draw it, and mail both', async () => {
  await hub.request('POST', '/api/systems', {
    _id: 'mail',
    type: 'system:smtp',
    smtp_server: '127.0.0.1',
    smtp_port: mailpit.port,
  });
  const rules = (more) => [
    { field: 'number', required: true, unique: true, pattern: 'A-\\d+', ...more },
    { field: 'amount', min: 0, tolerance: 20 },
    { field: 'seller', in_dataset: 'people', warn_only: true },
  ];
  const report = (more) =>
    runset('report', {
      name: 'Sales',
      pipelines: [
        {
          type: 'quality.check',
          id: 'check',
          config: { dataset: 'orders', min_count: 1, rules: rules(more) },
          datasets: { failures: 'bad-orders' },
        },
        {
          type: 'chart.draw',
          id: 'chart',
          config: { dataset: 'orders', by: 'at', period: 'month', time_zone: 'Europe/Oslo', value: 'amount' },
        },
      ],
      pushers: [
        {
          type: 'email.send',
          system: 'mail',
          config: { from: 'hub@example.org', to: ['Kari <kari@example.org>'], text: '<b>Hi</b>', rows: 3 },
        },
      ],
    });
  await save(report());
  const stopped = await run('report');
  expect(stopped.steps.map(({ status }) => status)).toEqual(['FAILED', 'WAITING', 'WAITING']);
  expect(stopped.steps[0].error).toBe(
    '"orders" fails: number has a value (1 of 6 fail); number matches A-\\d+ (1 of 6 fail); number is unique (1 of 6 fail).',
  );
  expect((await hub.live('bad-orders')).map(({ entity, check }) => `${entity} ${check}`)).toEqual([
    ...['3 is at least 0', '5 has a value', '6 matches A-\\d+', '4 is unique', '6 is an id in people'],
  ]);

  await save(report({ required: false, unique: false, pattern: undefined, type: 'text' }));
  const dry = await ended(
    (await hub.query('mutation { startRunset(id: "report", isDry: true) { id } }')).startRunset.id,
  );
  expect([dry.status, await mailpit.messages()]).toEqual(['SUCCEEDED', []]);
  expect(await hub.live('bad-orders')).toHaveLength(2);
  const { steps } = await run('report');
  const [picture, data] = steps[1].results;
  expect((await fileOf(picture)).text).toMatch(/^<svg.*orders: sum of amount by month.*<path d="M[^"]*L/s);
  expect((await fileOf(data)).text).toBe(
    'group,sum\r\n2026-01,0.3\r\n2026-02,-5\r\n2026-03,0\r\n2026-04,1007.50\r\n',
  );
  const [mail] = await mailpit.messages();
  expect(mail).toMatchObject({
    Subject: expect.stringMatching(/^Sales, run \d+$/),
    To: [{ Address: 'kari@example.org' }],
  });
  expect(mail.HTML).toMatch(/&#60;b&#62;Hi.*check: failures.*>&#60;nobody&#62;<.*3 of 4 rows are shown/s);
  expect(mail.Text).toContain(`${hub.url}/runsets/report?tab=runs&run=`);
  expect(mail.Attachments.map(({ FileName }) => FileName)).toEqual(['summary.csv', 'chart.svg', 'data.csv']);
});

test.concurrent('tahini run --runset runs nodes without a hub', async () => {
  await using server = await serveJobs();
  server.job = { state: 'succeeded' };
  const check = { type: 'quality.check', config: { dataset: 'orders', min_count: 7 } };
  await using folder = await createFolder(
    configFiles(
      { _id: 'jobs', type: 'system:jobs', url: server.url },
      pipe('orders', embedded(...orders)),
      runset('all', {
        pickers: ['orders', job('jobs', 'job')],
        pipelines: [check],
        pushers: [local('throw')],
      }),
    ),
  );
  await using database = await createHubDatabase();
  const options = { cwd: folder.path, env: { ...env, DATABASE_URL: database.url } };
  const { status, stdout } = await tahini(['run', '.', '--runset', 'all'], options);
  expect([status, ...stdout.split('\n').slice(1, -1)]).toEqual([
    1,
    expect.stringMatching(/^ok {3}job: wrote "output" in /),
    'FAIL quality.check: "orders" fails: the dataset has at least 7 entities (it has 6).',
    'skip throw: the run ended before it',
  ]);
  expect(server.calls).toEqual(['POST projects all', 'POST tasks job', 'POST jobs']);
});

test('a hub that is killed attaches to its tasks again, and submits none twice', async () => {
  const [polled, cutOff] = [await jobServer('polled'), await jobServer('cut-off')];
  cutOff.mute = { call: 'POST jobs' };
  await save(runset('polled', { pipelines: [job('polled', 'job'), local('note')] }));
  await save(runset('cut-off', { pipelines: [job('cut-off', 'job')] }));
  await save(runset('short', { pipelines: [local('hang')] }));
  const ids = [await start('polled'), await start('cut-off'), await start('short')];
  (await submitted(polled)).lines = ['before'];
  await submitted(cutOff);
  await eventually(async () => expect(await linesOf('polled/job')).toContain('before'));
  await eventually(async () => expect(await linesOf('short/hang')).toHaveLength(1));
  polled.isDown = true;
  await save(runset('polled', { name: 'Renamed', pipelines: [job('polled', 'job'), local('note')] }));

  await hub.stop('SIGKILL');
  polled.isDown = false;
  for (const server of [polled, cutOff])
    Object.assign(server.jobs()[0], { state: 'succeeded', lines: ['before', 'after'] });
  for (const table of ['node_task', 'mirror_change'])
    await store.query(`update ${table} set due_at = now() where due_at is not null`);
  await hub.start();

  const runs = await Promise.all(ids.map(ended));
  expect(runs.map(({ status }) => status)).toEqual(['SUCCEEDED', 'SUCCEEDED', 'FAILED']);
  expect(runs[2].steps[0].error).toMatch(/may or may not have had its effect/);
  expect([polled.jobs().length, cutOff.jobs().length]).toEqual([1, 1]);
  expect((await linesOf('polled/job')).filter((line) => /^(before|after)$/.test(line))).toEqual([
    'before',
    'after',
  ]);
  await eventually(() => expect(polled.projects()).toMatchObject([{ name: 'Renamed' }]));
});
