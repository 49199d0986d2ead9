import { connectors } from '@tahini/connectors';
import { decode } from '@tahini/entity';
import { dataset, embedded, eventually, INSTALL_MS, pipe, startSolr } from '@tahini/testing';
import { answering, connect, problemOf, send, serve } from '../../libs/connectors/test/harness';
import { numbered, openHub } from './open-hub';

const solrSink = connectors.sinks.find(({ type }) => type === 'solr');
let solr, system;

beforeAll(async () => {
  solr = await startSolr();
  system = { type: 'system:solr', url: solr.url };
  // Or Solr would show every change after 3 s, whatever the sink says.
  const body = JSON.stringify({ 'set-property': { 'updateHandler.autoSoftCommit.maxTime': -1 } });
  const headers = { 'content-type': 'application/json' };
  expect((await fetch(`${solr.url}/config`, { method: 'POST', headers, body })).status).toBe(200);
}, INSTALL_MS);

afterAll(() => solr?.[Symbol.asyncDispose]());

const find = async (q) => {
  const response = await fetch(
    `${solr.url}/select?${new URLSearchParams({ q, rows: '5000', sort: 'id asc' })}`,
  );
  return decode(await response.text()).response.docs.map((doc) =>
    Object.fromEntries(Object.entries(doc).filter(([name]) => !/^_(version|root)_$/.test(name))),
  );
};
const write = (entities, config = {}, more = {}) =>
  send(solrSink, config, [entities], { system: { ...system, ...more } });

test('values arrive exact, and internal properties stay behind', async () => {
  await write([
    decode(`{"_id": "exact \\"*\\"", "id": 5, "_updated": 3, "$ids": ["~:a:b"], "none_s": null, "big_l": 9007199254740993,
      "sum_s": "~f1.50", "price_d": "~f2.5", "day_dt": "~t2024-02-29", "at_dt": "~t2024-02-29T01:02:03.004Z", "kind_s": "~:dock:7",
      "text_s": "~ blå", "open_b": true, "tags_ss": ["a", null, "b"], "sizes_ds": [1, 2.5]}`),
  ]);
  expect(await find('id:exact*')).toEqual([
    {
      id: 'exact "*"',
      big_l: 9007199254740993n,
      sum_s: '1.50',
      price_d: 2.5,
      day_dt: '2024-02-29T00:00:00Z',
      at_dt: '2024-02-29T01:02:03.004Z',
      kind_s: 'dock:7',
      text_s: '~ blå',
      open_b: true,
      tags_ss: ['a', 'b'],
      sizes_ds: decode('[1.0, 2.5]'),
    },
  ]);
});

test('the changes of a batch are made in order, and an id is never a query', async () => {
  const gone = (_id) => ({ _id, _deleted: true });
  await write([
    { _id: 'k', n_i: 1 },
    gone('k'),
    { _id: 'k', n_i: 2 },
    { _id: 'k2' },
    gone('k2'),
    gone('*:*'),
  ]);
  expect(await find('id:k*')).toEqual([{ id: 'k', n_i: 2 }]);
});

test.each([[{ set: 1 }], [[[1]]], [[{ a: 1 }]], [[1, 'a']]])('%j is refused by name', async (value) => {
  expect(await problemOf(write([{ _id: 'a', odd: value }]))).toMatchObject({
    kind: 'invalid',
    problem: expect.stringContaining('"odd"'),
  });
});

test('changes show when the sink or its system says', async () => {
  await write([{ _id: 'wait1' }], { commit_at_end: false });
  expect(await find('id:wait*')).toEqual([]);
  await write([{ _id: 'wait2' }], { commit_at_end: false }, { commit_within: 0.1 });
  await eventually(async () => expect(await find('id:wait*')).toHaveLength(2));

  await problemOf(send(solrSink, {}, [[{ _id: 'wait3' }], [{ _id: 'bad', n_i: 'x' }]], { system }));
  expect(await find('id:wait*')).toHaveLength(3);
});

test('a wrong address is no fault of the entities', async () => {
  await using core = connect(system);
  expect(await core.test(new AbortController().signal)).toMatch(/^Solr answers, with \d+ doc/);
  await using portal = await serve(answering('<h1>Log in</h1>'));
  await using silent = await serve(() => {});
  const failures = [solr.url.replace('docks', ''), portal.url, silent.url].map((url) =>
    problemOf(write([{ _id: 'a' }], {}, { url, timeout: url === silent.url ? 0.1 : 30 })),
  );
  expect(await Promise.all(failures)).toMatchObject(
    ['no-solr-core', 'unexpected-answer', 'read-timeout'].map((code) => ({ code, kind: 'unavailable' })),
  );
});

test('a pipe keeps the index in step, and sets aside what Solr refuses', async () => {
  const inbound = (count) =>
    pipe('in', embedded(...numbered(count, (n) => ({ n_i: n === 7 ? 'seven' : n }))));
  const outbound = pipe('out', dataset('in'), {
    sink: { type: 'solr', system: 'solr' },
    pump: { max_write_errors_in_retry_dataset: 10, max_consecutive_write_errors: 10 },
  });
  await using hub = await openHub({ _id: 'solr', ...system }, inbound(300), outbound);
  for (const count of [300, 250]) {
    await hub.save(inbound(count));
    await hub.run('in');
    expect(await hub.run('out')).toMatchObject({ status: 'succeeded' });
    expect(await find('id:e0*')).toHaveLength(count - 1);
  }
});
