import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Hub, HubMail, OwnSecrets, raiseAlerts, sendAlerts, stopPump } from '@tahini/engine';
import { listAlerts, queueRun, readThroughput, readWorkload, sampleWorkload } from '@tahini/store';
import { INSTALL_MS, manual, pipe, serve, startMailpit } from '@tahini/testing';
import { AlertsService } from '@tahini/logs';
import { openHubWith } from '../engine/open-hub';

const key = Buffer.alloc(32, 7);
const caller = { id: 'command', roles: [] };
let mailpit;
beforeAll(async () => void (mailpit = await startMailpit()), INSTALL_MS);
afterAll(() => mailpit?.[Symbol.asyncDispose]());

/** Pipes that fail while `source.isBroken`, and a webhook that keeps what it is sent. */
async function open(settings = {}) {
  const [source, hook] = [{ isBroken: false }, { status: 200, calls: [] }];
  const api = await serve(async ({ url, request, response }) => {
    if (url.pathname !== '/hook')
      return source.isBroken ? void response.writeHead(404).end() : [{ _id: 'a' }];
    hook.calls.push(JSON.parse(Buffer.concat(await request.toArray()).toString()));
    response.writeHead(hook.status).end();
  });
  const system = { _id: 'api', type: 'system:url', url_pattern: `${api.url}/%s` };
  const pipes = ['crm-in', 'crm-out', 'other'].map((id) =>
    pipe(id, { type: 'json', system: 'api', url: 'x' }, manual),
  );
  const hub = await openHubWith({ key }, system, ...pipes);
  const server = { host: '127.0.0.1', port: mailpit.port, security: 'NONE', username: '', authorities: '' };
  await new HubMail(hub.store, new OwnSecrets(hub.hub.vault)).setServer({
    ...server,
    sender: 'hub@example.org',
  });
  const service = new AlertsService(hub.hub);
  const defaults = {
    name: 'CRM',
    isEnabled: true,
    watches: ['crm-*'],
    onFailure: true,
    onRecovery: true,
    emails: [],
  };
  const save = (more) =>
    service.save(caller, { ...defaults, webhook: `${api.url}/hook?token=hush`, ...more });
  return {
    ...hub,
    api,
    source,
    hook,
    service,
    saveRule: save,
    rule: await save(settings),
    /** A round of five replicas at once, each just started. Gives what the webhook got. */
    async round() {
      const replicas = Array.from({ length: 5 }, () => new Hub({ store: hub.store, key }));
      await Promise.all(replicas.map(raiseAlerts));
      await Promise.all(replicas.map((replica) => sendAlerts(replica)));
      return hook.calls.splice(0).map(({ event, subjects }) => `${event} ${subjects.map(({ id }) => id)}`);
    },
    async [Symbol.asyncDispose]() {
      for (const each of [hub, api]) await each[Symbol.asyncDispose]();
    },
  };
}

test('a failure and its recovery are each told once, by mail and webhook, however many replicas look', async () => {
  await using hub = await open({ emails: ['ops@example.org'] });
  expect(await hub.round()).toEqual([]);
  hub.source.isBroken = true;
  for (const id of ['crm-in', 'crm-out', 'other']) await hub.run(id);
  expect(await hub.round()).toEqual(['failed crm-in,crm-out']);
  await hub.run('crm-in');
  expect(await hub.round()).toEqual([]);
  hub.source.isBroken = false;
  await hub.run('crm-in');
  expect(await hub.round()).toEqual(['recovered crm-in']);
  expect(await hub.round()).toEqual([]);

  const letters = await mailpit.messages();
  expect(letters.map(({ Subject }) => Subject)).toEqual([
    '[Tahini] Failed: crm-in, crm-out',
    '[Tahini] Recovered: crm-in',
  ]);
  expect(letters[0].Text).toMatch(/The pipe "crm-in" failed\.\s+.*404/);

  // A failure that is over before anyone looks.
  for (const isBroken of [true, false]) {
    hub.source.isBroken = isBroken;
    await hub.run('crm-in');
  }
  expect(await hub.round()).toEqual(['failed crm-in', 'recovered crm-in']);
});

test('a pipe that has not run for too long is told of once, unless it is disabled', async () => {
  await using hub = await open({ overdueMinutes: 30, watches: ['*'] });
  await hub.run('crm-in');
  expect(await hub.round()).toEqual([]);
  await hub.store.query(`update run set finished_at = now() - interval '31 minutes';
    update config set updated_at = now() - interval '31 minutes';
    update pump set is_disabled = true where pipe_id = 'other'`);
  expect(await hub.round()).toEqual(['overdue crm-in,crm-out']);
  expect(await hub.round()).toEqual([]);
  await hub.run('crm-out');
  expect(await hub.round()).toEqual(['recovered crm-out']);
});

test('what a recipient refuses waits in Postgres, and later goes out in order under the same id', async () => {
  await using hub = await open();
  [hub.source.isBroken, hub.hook.status] = [true, 503];
  await hub.run('crm-in');
  await raiseAlerts(hub.hub);
  await sendAlerts(hub.hub);
  const [refused] = hub.hook.calls.splice(0);
  // Its retry is put off further, so that the next round comes first however slow it is.
  await hub.store.query(
    `update alert set due_at = now() + interval '1 hour' where due_at >= raised_at + interval '10 s'`,
  );
  [hub.source.isBroken, hub.hook.status] = [false, 200];
  await hub.run('crm-in');
  expect(await hub.round()).toEqual([]);
  expect((await listAlerts(hub.store, 2))[1]).toMatchObject({
    key: refused.id,
    error: `The webhook at ${hub.api.url} answered 503.`,
  });

  await hub.store.query('update alert set due_at = now()');
  expect(await hub.round()).toEqual(['failed crm-in', 'recovered crm-in']);
  const { rows } = await hub.store.query(
    'select message from log_entry union all select alert_rule::text from alert_rule',
  );
  expect(JSON.stringify(rows)).not.toContain('hush');
});

test('a webhook obeys the outbound rules, and a rule that could tell nobody is refused', async () => {
  await using hub = await open();
  await hub.service.test(caller, hub.rule.id);
  await hub.store.query(`update hub set network = '{"outboundDeny": ["127.0.0.1"]}'`);
  await expect(hub.service.test(caller, hub.rule.id)).rejects.toThrow('outbound deny list');
  expect(hub.hook.calls.map(({ event }) => event)).toEqual(['test']);

  for (const wrong of [
    { webhook: '' },
    { webhook: 'hooks' },
    { emails: ['ops'] },
    { onFailure: false },
    { watches: [] },
  ])
    await expect(hub.saveRule(wrong)).rejects.toMatchObject({ code: 'invalid-alert' });
});

test('runs are counted by their state, and one that was stopped has neither succeeded nor failed', async () => {
  await using hub = await open();
  await hub.run('crm-out');
  hub.source.isBroken = true;
  for (const id of ['crm-in', 'other']) await hub.run(id);
  for (const pipeId of ['crm-in', 'crm-out']) await queueRun(hub.store, { pipeId, trigger: 'manual' });
  expect(await readWorkload(hub.store)).toEqual({ queued: 2, running: 0, retrying: 1 });
  await sampleWorkload(hub.store);
  await stopPump(hub.hub, caller.id, 'crm-out');

  const spans = await readThroughput(hub.store, 60, 2);
  const counts = ['succeededRuns', 'failedRuns', 'mostQueued', 'mostRetrying'].map(
    (key) => spans[0][key] + spans[1][key],
  );
  expect(counts).toEqual([1, 2, 2, 1]);
});
