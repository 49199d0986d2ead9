import { stopPump, updateLastSeen } from '@tahini/engine';
import { dropDataset, getDataset } from '@tahini/store';
import { dtl, embedded, eventually, freePort, hops, pipe, receiver, serve } from '@tahini/testing';
import { connect } from '../../libs/connectors/test/harness';
import { numbered } from '../engine/open-hub';
import { openIndexHub } from './index-hub';

const berths = { index_mapping_properties: { berths: { type: 'integer' } } };
const tolerant = { pump: { max_write_errors_in_retry_dataset: 10, max_consecutive_write_errors: 10 } };

export function sinkSuite(server) {
  test.concurrent(
    'documents are written with exact values, go where "$index" says, and are deleted',
    async () => {
      await using hub = await openIndexHub(server(), { default_type: 'dock' });
      const other = `${hub.index}-other`;
      await hub.push(
        'docks',
        `[{"_id": "a/\\"ø\\n", "big": 9223372036854775807, "price": "~f0.10000000000000000001", "depth": 2.5, "$hidden": 1,
         "seen": "~t2024-03-01T12:00:00.123456789Z", "inner": {"_id": "~:dock:7", "list": [null, true]}},
        {"_id": "b", "$index": "${other}", "n": 1}, {"_id": "c"}]`,
      );
      await hub.sync();
      expect(await hub.sync({ _id: 'c', _deleted: true })).toMatchObject({ deleted: 1 });

      const { url } = server();
      expect(await (await fetch(`${url}/${hub.index}/_source/${encodeURIComponent('a/"ø\n')}`)).text()).toBe(
        '{"big":9223372036854775807,"depth":2.5,"inner":{"_id":"dock:7","list":[null,true]},"price":0.10000000000000000001,"seen":"2024-03-01T12:00:00.123456789Z"}',
      );
      expect(await hub.documents()).toHaveLength(1);
      expect(await hub.documents(other)).toEqual([{ _id: 'b', n: 1 }]);
      expect(await hub.logged()).toContain('"default_type" and "$type" are not sent');
    },
  );

  test.concurrent(
    'only what is refused is set aside, by name, and a retry never brings it back',
    async () => {
      await using hub = await openIndexHub(server(), berths, tolerant);
      const bad = [
        { _id: 'bad', berths: 'many' },
        { _id: 'lost', $index: 'Not An Index' },
        { _id: 'x'.repeat(513) },
      ];
      const counts = await hub.sync({ _id: 'a', berths: 1 }, ...bad, { _id: 'z', berths: 2 });

      expect(counts).toMatchObject({ read: 5, written: 2, failed: 3 });
      expect(hub.front.requests.filter(({ pathname }) => pathname === '/_bulk')).toHaveLength(2);
      expect((await hub.failures()).find(({ entityId }) => entityId === 'bad').body).toContain(
        '"berths":"many"',
      );
      const errors = Object.fromEntries(
        (await hub.failures()).map(({ entityId, error }) => [entityId[0], error]),
      );
      expect(errors).toEqual({
        b: expect.stringMatching(/refused the document "bad".*failed to parse field \[berths]/),
        l: expect.stringContaining('"$index" is "Not An Index"'),
        x: expect.stringContaining('512 bytes'),
      });

      await hub.sync({ _id: 'bad', berths: 3 });
      await hub.sync();
      expect((await hub.documents()).map(({ berths }) => berths)).toEqual([1, 3, 2]);
      expect(await hub.failures()).toHaveLength(2);
    },
  );

  test.concurrent(
    'a 429 for a request or for some of its documents is waited out, and blames no entity',
    async () => {
      await using hub = await openIndexHub(
        server(),
        {},
        { pump: { batch_retries: 0 } },
        { rate_limiting_retries: 2 },
      );
      const busy = {
        status: 429,
        error: { type: 'es_rejected_execution_exception', reason: 'queue is full' },
      };
      const sizes = [];
      hub.front.meddle = async (body, pass) => {
        const lines = body.split('\n').slice(0, -1);
        if (sizes.push(lines.length / 2) === 1) return { status: 429 };
        await pass(`${lines.slice(-2).join('\n')}\n`);
        return {
          text: JSON.stringify({
            items: [...Array(lines.length / 2 - 1).fill({ index: busy }), { index: { status: 201 } }],
          }),
        };
      };
      await hub.sync(...numbered(3));
      expect(sizes).toEqual([3, 3, 2, 1]);
      expect(await hub.documents()).toHaveLength(3);

      await expect(hub.sync(...numbered(4, () => ({ n: 1 })))).rejects.toThrow('queue is full');
      expect(await hub.failures()).toEqual([]);
    },
  );

  test.concurrent(
    'a request that is too large is split, and a document that is too large is named',
    async () => {
      await using hub = await openIndexHub(server(), {}, tolerant);
      hub.front.meddle = (body) => (body.length > 1000 ? { status: 413 } : undefined);
      await hub.sync(...numbered(20, (n) => ({ text: 'x'.repeat(n === 7 ? 2000 : 10) })));
      expect(await hub.documents()).toHaveLength(19);
      expect(await hub.failures()).toMatchObject([{ entityId: 'e000007' }]);
    },
  );

  test.concurrent('a request of a stopped run that arrives late overwrites and revives nothing', async () => {
    await using hub = await openIndexHub(server());
    let release;
    hub.front.meddle = () => {
      hub.front.meddle = undefined;
      return new Promise((resolve) => (release = resolve));
    };
    await hub.push('docks', [
      { _id: 'a', n: 1 },
      { _id: 'b', n: 1 },
    ]);
    const stale = hub.run('index');
    await eventually(() => expect(release).toBeDefined());
    await stopPump(hub.hub, undefined, 'index');
    await hub.sync({ _id: 'a', n: 2 }, { _id: 'b', _deleted: true });
    release();

    expect(await stale).toMatchObject({ status: 'stopped' });
    expect(await hub.documents()).toEqual([{ _id: 'a', n: 2 }]);
  });

  test.concurrent(
    'the latest wins after a join, a reset, a new dataset, and a clock that was ahead',
    async () => {
      const town = ['add', 'town', hops('towns t', [['eq', '_S.town', 't._id']], { return: 't.name' })];
      await using hub = await openIndexHub(server(), {}, { transform: dtl(['copy', 'n'], town) });
      await hub.save(receiver('towns'));
      await hub.push('towns', [{ _id: 't', name: 'Oslo' }]);
      for (const n of [1, 2]) await hub.sync({ _id: 'a', town: 't', n });
      await hub.push('towns', [{ _id: 't', name: 'Bodø' }]);
      await hub.sync();
      expect(await hub.documents()).toEqual([{ _id: 'a', n: 2, town: ['Bodø'] }]);

      const future = 'version=9000000000000000001&version_type=external';
      await server().call('PUT', `${hub.index}/_doc/a?${future}`, { n: 0 });
      await updateLastSeen(hub.hub, undefined, 'index');
      await hub.sync();
      expect(await hub.documents()).toMatchObject([{ n: 2 }]);

      await hub.store.transaction(async (tx) => dropDataset(tx, await getDataset(tx, 'docks')));
      await hub.sync({ _id: 'a', n: 3 });
      expect(await hub.documents()).toMatchObject([{ n: 3 }]);
    },
  );

  test.concurrent(
    'a source outside the hub, and a push, give their last version of each entity',
    async () => {
      await using hub = await openIndexHub(server());
      const sink = { type: 'elasticsearch', system: 'search', default_index: hub.index, ...berths };
      const versions = (...ns) => ns.map((n) => ({ _id: 'a', _updated: 9 - n, berths: n }));
      await hub.save(pipe('index', embedded(...versions(1, 2)), { sink }));
      await hub.sync();
      expect(await hub.documents()).toEqual([{ _id: 'a', berths: 2 }]);

      await hub.save(receiver('index', { sink }));
      await hub.push('index', versions(3, 4));
      await expect(hub.push('index', [{ _id: 'b', berths: 'many' }])).rejects.toThrow(
        'refused the document "b"',
      );
      expect(await hub.documents()).toEqual([{ _id: 'a', berths: 4 }]);
    },
  );

  test.concurrent(
    'a full run first deletes by its query, and a lost check document has all sent again',
    async () => {
      const marker = { _id: 'marker', from: 'docks' };
      const sink = { first_run_delete_query: { from: 'docks' }, index_check_document: marker };
      await using hub = await openIndexHub(server(), sink);
      const { call } = server();
      await call('PUT', `${hub.index}/_doc/stale`, { from: 'docks' });
      await call('PUT', `${hub.index}/_doc/theirs`, { from: 'ships' });
      await hub.sync({ _id: 'a', from: 'docks' });
      const ids = async () => (await hub.documents()).map(({ _id }) => _id);
      expect(await ids()).toEqual(['a', 'marker', 'theirs']);
      expect(await hub.sync()).toMatchObject({ written: 0 });

      await call('DELETE', hub.index);
      await hub.sync();
      expect(await ids()).toEqual(['a', 'marker']);
    },
  );

  test.concurrent('several pages of a dataset go as one batch, in requests side by side', async () => {
    await using hub = await openIndexHub(server());
    expect(await hub.sync(...numbered(4100))).toMatchObject({ written: 4100 });
    expect(hub.front.requests.filter(({ pathname }) => pathname === '/_bulk')).toHaveLength(4);
    expect(await hub.documents()).toHaveLength(4100);
  });

  test.concurrent('the system tries its hosts in turn, and sends its login', async () => {
    const hosts = [`127.0.0.1:${await freePort()}`, server().url];
    await using cluster = connect({ type: 'system:elasticsearch', hosts });
    expect(await cluster.test(AbortSignal.timeout(20_000))).toMatch(/^\w+[sS]earch \d+\..* answers\.$/);

    await using echo = await serve(({ request }) => ({ version: { number: request.headers.authorization } }));
    for (const [login, header] of [
      [{ authentication: 'basic', username: 'hub', password: 'pw' }, `Basic ${btoa('hub:pw')}`],
      [{ api_key: 'a2V5' }, 'ApiKey a2V5'],
    ]) {
      await using system = connect({ type: 'system:elasticsearch', hosts: [echo.url], ...login });
      expect(await system.test(AbortSignal.timeout(20_000))).toContain(header);
    }
  });
}
