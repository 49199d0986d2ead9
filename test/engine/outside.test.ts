import { expect, test } from '@jest/globals';
import { connectors } from '@tahini/connectors';
import { changeConfigs, openSystem, resolveFailures, updateLastSeen } from '@tahini/engine';
import { defineSink, defineSystem, defineTransform, Problem, z } from '@tahini/sdk';
import { dtl } from '@tahini/testing';
import { numbered, openHubWith } from './open-hub';

const down = () => new Problem('down', { kind: 'unavailable', problem: 'The depot is closed.' });
const refused = () => new Problem('refused', { problem: 'The depot refuses it.' });
const inbox = (_id = 'in') => ({ _id, type: 'pipe', source: { type: 'http_endpoint' } });
const outbound = (more = {}, sink = {}) => ({
  _id: 'out',
  type: 'pipe',
  source: { type: 'dataset', dataset: 'in' },
  sink: { type: 'depot', system: 'depot', ...sink },
  ...more,
});

/** A hub with connectors that record what they are asked to do. `check` may throw for a batch. */
async function openDepot(...configs) {
  const depot = { got: [], calls: [], open: 0, check: () => {}, contexts: [] };
  const take = (entities) => {
    depot.check(entities);
    depot.got.push(...entities);
  };
  const described = { summary: '', example: {}, systems: ['system:depot'], needsSystem: true };
  const config = z.object({ size: z.int().optional(), whole: z.boolean().optional() });
  const system = defineSystem({
    type: 'system:depot',
    summary: '',
    example: {},
    config: z.object({ password: z.string().optional() }),
    connect({ password }, context) {
      depot.open++;
      depot.contexts.push(context);
      return { password, test: async () => 'Open.', close: async () => void depot.open-- };
    },
  });
  const sink = defineSink({
    ...described,
    type: 'depot',
    config,
    batchSize: ({ size }) => size,
    isAllOrNothing: ({ whole }) => !!whole,
    open(_, { isFull, isFirst, system }) {
      depot.calls.push({ isFull, isFirst });
      depot.password = system.password;
      return { send: async (entities) => take(entities), finish: async (end) => void depot.calls.push(end) };
    },
  });
  const transform = defineTransform({
    ...described,
    type: 'stamp',
    config,
    batchSize: ({ size }) => size,
    hasSideEffects: () => true,
    open: () => ({
      apply(entities) {
        take(entities);
        return entities.map((entity) => [{ ...entity, stamped: true }]);
      },
    }),
  });
  const all = {
    ...connectors,
    systems: [system],
    transforms: [transform],
    sinks: [...connectors.sinks, sink],
  };
  const hub = await openHubWith({ connectors: all }, { _id: 'depot', type: 'system:depot' }, ...configs);
  const taken = () => depot.got.splice(0).map(({ _id, _deleted }) => (_deleted ? `-${_id}` : _id));
  return Object.assign(hub, { depot, taken });
}

const ids = (...list) => list.map((_id) => ({ _id }));
const refusing = (id, problem) => (entities) => {
  if (entities.some(({ _id }) => _id === id)) throw problem();
};

test('an outside sink gets each change once, deletions too, and nothing that is filtered out', async () => {
  await using hub = await openDepot(
    inbox(),
    outbound({ transform: dtl(['filter', ['neq', '_S._id', 'x']]) }),
  );
  await hub.push('in', ids('a', 'x', 'b'));
  expect((await hub.run('out')).counts).toMatchObject({ read: 3, written: 2 });
  expect(hub.taken()).toEqual(['a', 'b']);
  expect(hub.depot.calls.splice(0)).toEqual([{ isFull: true, isFirst: true }, { isComplete: true }]);

  await hub.run('out');
  expect(hub.depot.calls).toEqual([]);

  await hub.push('in', [{ _id: 'a', _deleted: true }, { _id: 'b' }]);
  expect((await hub.run('out')).counts).toMatchObject({ written: 1, deleted: 1 });
  expect(hub.taken()).toEqual(['-a']);
  expect(hub.depot.calls.splice(0)).toEqual([{ isFull: false, isFirst: false }, { isComplete: false }]);
  expect(hub.depot.open).toBe(0);

  await hub.run('out', { isRescan: true });
  expect(hub.depot.calls.splice(0)[0]).toEqual({ isFull: true, isFirst: false });
  await updateLastSeen(hub.hub, 'test', 'out');
  await hub.run('out');
  expect(hub.depot.calls[0]).toEqual({ isFull: true, isFirst: true });
});

test('a system that is down fails the run, blames no entity, and the next run goes on where it was', async () => {
  await using hub = await openDepot(inbox(), outbound({ pump: { batch_retries: 1 } }, { size: 2 }));
  await hub.push('in', ids('a', 'b', 'c', 'd', 'e'));
  let tries = 0;
  hub.depot.check = refusing('c', () => (tries++, down()));
  expect(await hub.run('out')).toMatchObject({ status: 'failed', errorCode: 'down', counts: { failed: 0 } });
  expect([tries, hub.depot.open]).toEqual([2, 0]);

  hub.depot.check = () => {};
  await hub.run('out');
  expect(hub.taken()).toEqual(['a', 'b', 'c', 'd', 'e']);
});

test('a refused entity is set aside alone, makes the run incomplete, and is sent when it is retried', async () => {
  const pump = { max_write_errors_in_retry_dataset: 5, max_consecutive_write_errors: 5 };
  await using hub = await openDepot(inbox(), outbound({ pump }));
  await hub.push('in', numbered(9));
  hub.depot.check = refusing('e000004', refused);
  expect(await hub.run('out')).toMatchObject({ status: 'succeeded', counts: { written: 8, failed: 1 } });
  expect(new Set(hub.taken()).size).toBe(8);
  expect(hub.depot.calls.at(-1)).toEqual({ isComplete: false });

  hub.depot.check = () => {};
  await hub.run('out');
  expect(hub.taken()).toEqual(['e000004']);
});

test('when a failure cannot be stored, no later commit stores the position past it', async () => {
  const pump = { max_write_errors_in_retry_dataset: 5, max_consecutive_write_errors: 5 };
  await using hub = await openDepot(inbox(), outbound({ pump }));
  await hub.push('in', ids('a', 'b', 'c'));
  await hub.store.query(`create sequence tries;
    create function fail_once() returns trigger language plpgsql as $$
      begin if nextval('tries') = 1 then raise 'No luck.'; end if; return new; end $$;
    create trigger fail_once before insert on failed_entity for each row execute function fail_once()`);
  hub.depot.check = refusing('b', refused);
  expect(await hub.run('out')).toMatchObject({ status: 'failed' });
  expect(hub.taken()).toContain('a');

  hub.depot.check = () => {};
  await hub.run('out');
  expect(hub.taken()).toContain('b');
});

test('by default a refused entity blocks the pipe until it is dismissed, and nothing is sent twice', async () => {
  await using hub = await openDepot(inbox(), outbound({}, { size: 1 }));
  await hub.push('in', ids('a', 'b', 'c'));
  hub.depot.check = refusing('b', refused);
  for (let run = 0; run < 2; run++) expect((await hub.run('out')).error).toContain('The depot refuses it.');
  await resolveFailures(hub.hub, 'test', 'out', 'dismissed');
  expect((await hub.run('out')).status).toBe('succeeded');
  expect(hub.taken()).toEqual(['a', 'c']);
});

test('an entity that is refused among discarded ones is sent once', async () => {
  const pump = { max_write_errors_in_retry_dataset: 5, max_consecutive_write_errors: 5 };
  const transform = dtl(['discard', ['eq', '_S._id', 'e000040']]);
  await using hub = await openDepot(inbox(), outbound({ pump, transform }, { size: 1 }));
  await hub.push('in', numbered(100));
  let tries = 0;
  hub.depot.check = refusing('e000040', () => (tries++, refused()));

  expect((await hub.run('out')).counts).toMatchObject({ read: 100, failed: 1 });
  expect(tries).toBe(1);
});

test('a first run that breaks off before the sink has taken anything is followed by a first run', async () => {
  const transform = dtl(['filter', ['neq', '_S._id', 'x']]);
  await using hub = await openDepot(
    inbox(),
    outbound({ transform, pump: { batch_retries: 0 } }, { size: 1 }),
  );
  await hub.push('in', ids('x', 'a', 'b'));
  hub.depot.check = refusing('a', down);
  await hub.run('out');

  hub.depot.check = refusing('b', down);
  await hub.run('out');
  hub.depot.check = () => {};
  await hub.run('out');

  expect(hub.depot.calls.slice(0, 3).map(({ isFirst }) => isFirst)).toEqual([true, true, false]);
  expect(hub.taken()).toEqual(['a', 'b']);
});

test('a first run leaves the sink alone while its dataset has not been filled', async () => {
  const source = { type: 'embedded', entities: ids('a') };
  await using hub = await openDepot({ _id: 'in', type: 'pipe', source }, outbound());

  expect((await hub.run('out')).status).toBe('succeeded');
  expect(hub.depot.calls).toEqual([]);

  await hub.run('in');
  await hub.run('out');
  expect(hub.depot.calls).toEqual([{ isFull: true, isFirst: true }, { isComplete: true }]);
});

test('a sink that refuses everything stops the run at the limits of the pump', async () => {
  const pump = { max_write_errors_in_retry_dataset: 1000, max_consecutive_write_errors: 10 };
  await using hub = await openDepot(inbox(), outbound({ pump }));
  await hub.push('in', numbered(5000));
  hub.depot.check = () => {
    throw refused();
  };
  expect(await hub.run('out')).toMatchObject({ status: 'failed', counts: { failed: 10 } });
});

test('an all-or-nothing run that breaks off starts over', async () => {
  await using hub = await openDepot(
    inbox(),
    outbound({ pump: { batch_retries: 0 } }, { size: 1, whole: true }),
  );
  await hub.push('in', ids('a', 'b'));
  hub.depot.check = refusing('b', down);
  await hub.run('out');
  hub.depot.check = () => {};
  await hub.run('out');
  await hub.run('out');
  expect(hub.taken()).toEqual(['a', 'a', 'b']);
});

test('a change in a joined dataset sends the entities that read it again', async () => {
  const hops = { datasets: ['ports p'], where: ['eq', '_S.port', 'p._id'], return: 'p.name' };
  const transform = dtl(['add', 'port', ['first', ['hops', hops]]]);
  await using hub = await openDepot(inbox(), inbox('ports'), outbound({ transform }));
  await hub.push('ports', [{ _id: 'n', name: 'North' }]);
  await hub.push('in', [
    { _id: 'a', port: 'n' },
    { _id: 'b', port: 's' },
  ]);
  await hub.run('out');
  hub.taken();
  await hub.push('ports', [{ _id: 's', name: 'South' }]);
  await hub.run('out');
  expect(hub.depot.got).toMatchObject([{ _id: 'b', port: 'South' }]);
});

test('a changed config sends nothing again, unless its policy says so', async () => {
  await using hub = await openDepot(inbox(), outbound());
  await hub.push('in', ids('a'));
  await hub.run('out');
  await hub.save(outbound({ transform: dtl(['add', 'n', 1]) }));
  await hub.run('out');
  expect(hub.taken()).toEqual(['a']);
  await hub.save(outbound({ transform: dtl(['add', 'n', 1]), reprocessing_policy: 'automatic' }));
  await hub.run('out');
  expect(hub.taken()).toEqual(['a']);
});

test('a push to a receiver with an outside sink is acknowledged only once it is sent', async () => {
  const relay = outbound({ source: { type: 'http_endpoint' }, pump: { batch_retries: 0 } });
  await using hub = await openDepot(relay);
  await hub.push('out', ids('a'));
  expect(hub.taken()).toEqual(['a']);
  hub.depot.check = refusing('b', down);
  await expect(hub.push('out', ids('b'))).rejects.toMatchObject({ code: 'down' });
  expect(hub.depot.open).toBe(0);
});

test('a transform with side effects sees no entity twice when another fails, and only those that trigger it', async () => {
  const stamp = { type: 'stamp', system: 'depot', size: 1, trigger_on: { key: 'job.kind', value: 'st*' } };
  const transform = [stamp, { ...dtl(['add', 'only', true]), trigger_on: { key: 'go', value: 'yes' } }];
  await using hub = await openDepot(
    inbox(),
    outbound({ transform, sink: undefined, pump: { batch_retries: 0 } }),
  );
  const job = { kind: 'stamp' };
  await hub.push('in', [
    { _id: 'a', job },
    { _id: 'b', job },
    { _id: 'c', go: 'yes' },
    { _id: 'd', job },
  ]);
  hub.depot.check = refusing('d', down);
  expect(await hub.run('out')).toMatchObject({ status: 'failed', counts: { failed: 0 } });
  hub.depot.check = () => {};
  await hub.run('out');
  expect(hub.taken()).toEqual(['a', 'b', 'd']);
  expect(await hub.live('out')).toEqual([
    { _id: 'a', job, stamped: true },
    { _id: 'b', job, stamped: true },
    { _id: 'c', only: true },
    { _id: 'd', job, stamped: true },
  ]);
});

test('when a transform is tried again, the calls before it are not made again', async () => {
  const stamp = { type: 'stamp', system: 'depot', size: 1 };
  await using hub = await openDepot(inbox(), outbound({ transform: [stamp, stamp], sink: undefined }));
  await hub.push('in', ids('a'));
  let outages = 2;
  hub.depot.check = ([{ stamped }]) => {
    if (stamped && outages-- > 0) throw down();
  };

  expect((await hub.run('out')).status).toBe('succeeded');
  expect(hub.depot.got.map(({ stamped }) => stamped)).toEqual([undefined, true]);
});

test("a sink's system gets its own secret, which no error shows", async () => {
  await using hub = await openDepot(inbox(), outbound({ pump: { batch_retries: 0 } }));
  await hub.save({ _id: 'depot', type: 'system:depot', password: '$SECRET(word)' });
  await hub.store.orm.manager.insert('SecretRow', hub.hub.vault.seal('depot', 'word', 'open-sesame'));
  await hub.push('in', ids('a'));
  hub.depot.check = () => {
    throw Object.assign(new Error(`No entry for ${hub.depot.password}`), { code: 'ECONNRESET' });
  };
  expect(await hub.run('out')).toMatchObject({ errorCode: 'unexpected', error: 'No entry for ***' });
  expect(hub.depot.password).toBe('open-sesame');
});

test('a sink must name a system that exists', async () => {
  await using hub = await openDepot(inbox());
  await expect(hub.save(outbound({}, { system: undefined }))).rejects.toThrow('"system" is missing');
  await expect(hub.save(outbound({}, { system: 'depo' }))).rejects.toThrow('Did you mean "depot"?');
});

test("a system's memory is changed by one at a time, is stored encrypted, and goes with the system", async () => {
  await using hub = await openDepot();
  await openSystem(hub.hub, (await hub.hub.catalog()).system('depot'));
  const [{ memory }] = hub.depot.contexts;
  await Promise.all(Array.from({ length: 30 }, () => memory.update(async (text = 'token') => `${text}+`)));
  await expect(memory.update(() => Promise.reject(down()))).rejects.toThrow('closed');
  expect(await memory.read()).toBe(`token${'+'.repeat(30)}`);
  expect((await hub.store.query('select sealed from system_memory')).rows[0].sealed.includes('token')).toBe(
    false,
  );

  await changeConfigs(hub.hub, undefined, () => ({ removed: [{ kind: 'system', id: 'depot' }] }));
  expect(await memory.read()).toBeUndefined();
});
