import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Store } from '@tahini/store';
import { dataset, dtl, eventually, hops, manual, pipe, receiver, serve, startHub } from '@tahini/testing';
import { mergeServedSuite } from './engine/merge-served-suite';

let hub;
beforeAll(async () => (hub = await startHub()));
afterAll(() => hub[Symbol.asyncDispose]());

const create = (...configs) => hub.request('POST', '/api/pipes', configs);
const push = (id, ...entities) => hub.request('POST', `/api/receivers/${id}/entities`, entities);
const ask = async (id, fields) =>
  (await hub.query(`query ($id: ID!) { pipe(id: $id) { ${fields} } }`, { id })).pipe;

test('a pipe says how far behind it is and why it waits, and an entity says where it came from', async () => {
  const transform = dtl(['add', 'port', hops('ports p', ['eq', '_S.port', 'p._id'], { return: 'p.name' })]);
  const merging = { type: 'merge', datasets: ['ships s', 'ports p'] };
  await create(
    receiver('ships'),
    receiver('ports'),
    pipe('joined', dataset('ships'), { ...manual, transform }),
    pipe('merged', merging, manual),
  );
  await push('ports', { _id: 'alta', name: 'Alta' });
  await push('ships', { _id: 's', port: 'alta' });
  const progress = (id) => ask(id, 'backlog { versions since } waitingReason { code }');
  for (const id of ['joined', 'merged']) {
    await hub.run(id);
    expect(await progress(id)).toEqual({ backlog: { versions: 0, since: null }, waitingReason: null });
  }

  await push('ports', { _id: 'alta', name: 'Álta' });
  await push('ships', { _id: 't' }, { _id: 'u' });
  const since = new Date((await hub.live('ports'))[0]._ts / 1000).toISOString();
  for (const id of ['joined', 'merged']) {
    expect(await progress(id)).toEqual({
      backlog: { versions: 3, since },
      waitingReason: { code: 'manual' },
    });
  }
  expect(
    (
      await hub.query(
        '{ dataset(id: "joined") { origins(entityId: "s") { pipeId source { entityId } joined { datasetId entityId } } } }',
      )
    ).dataset.origins,
  ).toEqual([
    { pipeId: 'joined', source: { entityId: 's' }, joined: [{ datasetId: 'ports', entityId: 'alta' }] },
  ]);
});

test('a failed entity is listed with its error, and dismissing it lets the rest through', async () => {
  await create(
    receiver('cargo'),
    pipe('checked', dataset('cargo'), { transform: dtl(['if', '_S.leaks', ['fail!', 'It leaks.']]) }),
  );
  await push('cargo', { _id: 'drum', leaks: true }, { _id: 'crate' });
  const { failedEntities } = await eventually(async () => {
    const found = await ask(
      'checked',
      'waitingReason { message } failureCounts { blocking } failedEntities { key entityId state error }',
    );
    expect(found).toMatchObject({
      waitingReason: { message: expect.stringContaining('It leaks.') },
      failureCounts: { blocking: 1 },
      failedEntities: [{ entityId: 'drum', state: 'BLOCKING', error: expect.stringContaining('It leaks.') }],
    });
    return found;
  });

  const keys = failedEntities.map(({ key }) => key);
  expect(
    await hub.query(
      'mutation ($keys: [ID!]) { count: dismissFailedEntities(pipeId: "checked", keys: $keys) }',
      { keys },
    ),
  ).toEqual({ count: 1 });
  await eventually(async () => expect(await hub.live('checked')).toMatchObject([{ _id: 'crate' }]));
});

test('dismissing an entity works on a pump that is off or disabled, and does not start it', async () => {
  const refusing = (id, more = manual) =>
    pipe(id, { type: 'embedded', entities: [{ _id: 'a' }] }, { ...more, transform: dtl(['fail!', 'No.']) });
  await create(refusing('off'), refusing('disabled'));
  await Promise.all([hub.run('off'), hub.run('disabled')]);
  await hub.query('mutation ($text: String!) { updatePipe(id: "off", text: $text) { id } }', {
    text: JSON.stringify(refusing('off', { pump: { mode: 'off' } })),
  });
  await hub.query('mutation { disablePump(pipeId: "disabled") { id } }');

  for (const id of ['off', 'disabled']) {
    const dismiss = 'mutation ($id: ID!) { dismissFailedEntities(pipeId: $id) }';
    expect(await hub.query(dismiss, { id })).toEqual({ dismissFailedEntities: 1 });
    const { pipe } = await hub.query('query ($id: ID!) { pipe(id: $id) { runs { status } } }', { id });
    expect(pipe.runs).toEqual([{ status: 'FAILED' }]);
  }
});

test('a receiver validates, traces and waits for a full push as its options say', async () => {
  const source = {
    type: 'http_endpoint',
    validation_expression:
      "{{ '' if request_headers['X-Hook-Key'] == secret('hook') and request_params.from == 'tide' else 'Wrong key.' ~ request_headers.authorization }}",
    auto_populate_dataset: false,
    trace: true,
  };
  await create(pipe('hook', source));
  await hub.request('PUT', '/api/secrets', { hook: 'high-water-mark' });
  const post = (id, headers, query = '') =>
    fetch(`${hub.url}/api/receivers/hook/entities?from=tide${query}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${hub.token}`, 'content-type': 'application/json', ...headers },
      body: JSON.stringify([{ _id: id }]),
    });
  const stored = () => hub.request('GET', '/api/datasets/hook/entities');
  const key = { 'x-hook-key': 'high-water-mark' };

  for (const headers of [{}, { 'x-hook-key': 'low' }]) {
    const refused = await post('forged', headers);
    expect([refused.status, await refused.text()]).toEqual([403, expect.stringContaining('"Wrong key."')]);
  }
  expect((await post('a', key)).status).toBe(200);
  expect((await stored()).body).toMatchObject([{ _id: 'a' }]);
  expect((await stored()).headers.get('x-dataset-populated')).toBe('false');
  await post('a', key, '&is_full=true&is_first=true&is_last=true');
  expect((await stored()).headers.get('x-dataset-populated')).toBe('true');

  await eventually(async () => {
    const text = JSON.stringify(await hub.query('{ pipe(id: "hook") { logEntries { message } } }'));
    expect(text).toContain('x-hook-key: ***');
    expect(text).not.toContain(hub.token);
  });
});

describe('a merge', () => mergeServedSuite(() => hub));

test('a tripped breaker shows what it holds, and the pipe goes on by itself once it is committed', async () => {
  await create(
    receiver('tap'),
    pipe('guarded', dataset('tap'), { sink: { circuit_breaker_threshold_count: 1 } }),
  );
  await push('tap', { _id: 'a' });
  await eventually(async () => expect(await hub.live('guarded')).toHaveLength(1));
  await push('tap', { _id: 'b' }, { _id: 'c' });
  await eventually(async () =>
    expect((await ask('guarded', 'waitingReason { code }')).waitingReason).toEqual({
      code: 'breaker-tripped',
    }),
  );
  await push('tap', { _id: 'd' });

  expect((await hub.request('GET', '/api/datasets/guarded/entities?uncommitted=true')).body).toMatchObject([
    { _id: 'b' },
    { _id: 'c' },
  ]);
  const held = (id) =>
    hub.request(
      'GET',
      `/api/datasets/guarded/entity?uncommitted=true&entity_id=${id}&subset=["eq","_S._id","b"]`,
    );
  expect(await Promise.all(['b', 'c'].map(held))).toMatchObject([{ status: 200 }, { status: 404 }]);
  await expect(hub.run('guarded')).rejects.toThrow('has tripped');
  await hub.request(
    'POST',
    '/api/datasets/guarded',
    new URLSearchParams({ operation: 'commit-circuit-breaker' }),
  );
  await eventually(async () => expect(await hub.live('guarded')).toHaveLength(4));
});

test('a rule that pauses holds up no other pipe', async () => {
  await using api = await serve(() => [{ _id: 'a' }]);
  const source = { type: 'json', url: api.url };
  await create(
    pipe('slow', source, { ...manual, transform: dtl(['sleep!', 3600]) }),
    pipe('quick', source, manual),
  );
  await hub.query('mutation { startPump(pipeId: "slow") { id } }');
  await eventually(() => expect(api.requests).toHaveLength(1));

  expect(await hub.run('quick')).toMatchObject({ status: 'SUCCEEDED' });
  expect(await ask('slow', 'status')).toEqual({ status: 'RUNNING' });
});

test('a worker indexes for search what has been written', async () => {
  await create(receiver('wrecks'));
  await push('wrecks', { _id: 'w' });
  const store = await Store.open(hub.databaseUrl);

  await eventually(async () =>
    expect((await store.query('select from search_segment')).rowCount).toBeGreaterThan(0),
  ).finally(() => store.close());
});

test('a pump can ask to run whenever the hub starts', async () => {
  await using api = await serve(() => []);
  await create(
    pipe(
      'early',
      { type: 'json', url: api.url },
      { pump: { cron_expression: '0 0 1 1 ? 2099', run_at_startup: true } },
    ),
  );
  await hub.stop();
  expect(api.requests).toEqual([]);

  await hub.start();
  await eventually(() => expect(api.requests).toHaveLength(1));
});

test('checking a config warns of a path that the data does not have', async () => {
  await create(receiver('buoys'), receiver('bays'));
  await push('buoys', { _id: 'b', colour: 'red' });
  await push('bays', { _id: 'c', depth: 3 });
  const transform = dtl(['add', 'x', hops('bays y', ['eq', '_S.color', 'y.depth'], { return: 'y.dept' })]);
  const text = JSON.stringify(pipe('draft', dataset('buoys'), { transform }));
  const { checkConfig } = await hub.query('query ($text: String!) { checkConfig(text: $text) { message } }', {
    text,
  });

  expect(checkConfig.map(({ message }) => /Did you mean "(\w+)"/.exec(message)[1]).sort()).toEqual([
    'colour',
    'depth',
  ]);
});
