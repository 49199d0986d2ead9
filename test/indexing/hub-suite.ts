import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { ROLE } from '@tahini/policy';
import {
  dataset,
  dtl,
  eventually,
  launchChromium,
  manual,
  pipe,
  receiver,
  startHub,
  Studio,
} from '@tahini/testing';
import { tokenHolder } from '../access/callers';
import { numbered } from '../engine/open-hub';
import { indexPipe, serveFront } from './index-hub';

const COUNT = 1200;
const mapping = (type) => ({
  index_mapping: { dynamic: false },
  index_mapping_properties: { berths: { type } },
});

/** What takes the built hub: a kill, the studio, and the inspector's search. */
export function hubSuite(server) {
  let hub, front, browser, context, index;
  const push = (id, entities) => hub.request('POST', `/api/receivers/${id}/entities`, entities);
  const configure = (type) =>
    hub.request('PUT', '/api/pipes/index/config', indexPipe(index, mapping(type), { batch_size: 100 }));
  const typeOf = async () =>
    Object.values(await server().call('GET', `${index}/_mapping`))[0].mappings.properties.berths.type;

  beforeAll(async () => {
    [index, front] = [server().newName('docks'), await serveFront(server())];
    const configs = [
      { _id: 'search', type: 'system:elasticsearch', hosts: [front.url] },
      receiver('docks'),
      indexPipe(index, mapping('keyword')),
    ];
    [hub, browser] = await Promise.all([startHub({ configs }), launchChromium()]);
    context = await browser.newContext();
  }, 120_000);
  afterAll(() => Promise.all([hub, front, browser].map((each) => each?.[Symbol.asyncDispose]())));

  test('a migration under searches and writes, killed half-way, loses no document and fails no search', async () => {
    await push(
      'docks',
      numbered(COUNT, (n) => ({ berths: n, town: 'Oslo' })),
    );
    await eventually(async () => expect(await server().documents(index)).toHaveLength(COUNT));

    let isOver = false;
    let pause, goOn;
    const seen = { searches: 0, faults: [] };
    const searching = (async () => {
      const query = { size: 0, track_total_hits: true, query: { exists: { field: 'berths' } } };
      for (; !isOver; seen.searches++, await sleep(20), await pause) {
        const answer = await server()
          .call('POST', `${index}/_search`, query)
          .catch((error) => error.message);
        if (answer.hits?.total.value !== COUNT || answer._shards.failed > 0) seen.faults.push(answer);
      }
    })();
    const writing = (async () => {
      for (let n = 0; !isOver; n++, await sleep(100), await pause) {
        const [{ _id }] = numbered(COUNT).slice((n * 37) % COUNT);
        const changes = [{ _id, berths: -n }, { _id: `new${n}` }, { _id: `new${n - 3}`, _deleted: true }];
        await push('docks', changes).catch(() => 'the hub is down');
      }
    })();

    try {
      // The first request outlasts the filling's turn, the next four each get a checkpoint, and the sixth is stuck.
      let [filled, pushed] = [0, undefined];
      const isFilling = (body) => !body.includes(`"_index":"${index}"`);
      front.meddle = async (body) => {
        if (!isFilling(body)) return;
        if (++filled > 5) await new Promise(() => {});
        await (pushed ??= push('docks', [{ _id: 'meanwhile' }]));
        await sleep(filled === 1 ? 1100 : 300);
      };
      await configure('long');
      await eventually(() => expect(filled).toBeGreaterThan(5));
      expect(await server().call('GET', `${index}/_doc/meanwhile`)).toMatchObject({ found: true });
      expect(await typeOf()).toBe('keyword');

      // No index changes until the hub calls again, so the searches and writes rest.
      pause = new Promise((resolve) => (goOn = resolve));
      const studio = new Studio(await context.newPage(), hub.url);
      await studio.setUp(hub.setupLink);
      await studio.follow('Pipes');
      await studio.go('/pipes/index?tab=index');
      await studio.see(/The new index has \d{3} of 1,2\d\d documents/);
      await studio.page.close();

      await hub.stop('SIGKILL');
      let refilled = 0;
      front.meddle = (body) => void (refilled += isFilling(body) ? body.split('"_index"').length - 1 : 0);
      const { answer } = front;
      front.answer = (call) => (goOn(), answer(call));
      // Saves the wait for the dead worker's lease.
      const postgres = new pg.Client(hub.databaseUrl);
      await postgres.connect();
      await postgres
        .query('update pump set lease_until = now() where lease_until is not null')
        .finally(() => postgres.end());
      await hub.start();
      await push('docks', [{ _id: 'afterwards' }]);
      await eventually(async () => expect(await typeOf()).toBe('long'), 60_000);
      expect(refilled).toBeLessThan(COUNT - 200);
      await eventually(() => expect(seen.searches).toBeGreaterThan(20));
    } finally {
      isOver = true;
      goOn?.();
      await Promise.all([searching, writing]);
    }

    expect(seen.faults).toEqual([]);
    await hub.run('index');
    const entities = (await hub.live('docks')).map(({ _id, berths, town }) => ({ _id, berths, town }));
    entities.sort((a, b) => (a._id < b._id ? -1 : 1));
    for (const name of [index, `${index}-tahini-previous`])
      expect(await server().documents(name)).toEqual(entities);
  }, 240_000);

  test('the studio shows what the mapping lacks, and rolls back', async () => {
    const studio = new Studio(await context.newPage(), hub.url);
    await studio.open('/pipes/index?tab=index');
    await studio.see('town', studio.table('Unmapped fields'));
    await studio.press('Roll back…');
    await studio.press('Roll back');
    await studio.see('Searches use an earlier mapping');
    expect(await typeOf()).toBe('keyword');
    await studio.audit();
    expect(studio.faults).toEqual([]);
  });

  test("the inspector searches an index that a REST sink has filled through the hub's proxy", async () => {
    const ships = server().newName('ships');
    const renamed = ['if', ['matches', '_*', '_.'], ['concat', '_', '_.'], '_.'];
    await hub.request('PUT', '/api/config/freetext', [
      { _id: 'elasticsearch-freetext', type: 'system:microservice', address: server().url },
      {
        _id: 'to-freetext',
        type: 'system:rest',
        url_pattern: `${hub.url}/api/systems/elasticsearch-freetext/proxy/%s`,
        headers: { 'Content-Type': 'application/json', Authorization: `Bearer ${hub.token}` },
        operations: {
          put: {
            headers: { 'Content-type': 'application/json' },
            method: 'POST',
            'payload-type': 'json',
            url: `${ships}/_doc/{{ properties._id }}`,
          },
        },
      },
      receiver(ships),
      pipe('ships-freetext', dataset(ships), {
        ...manual,
        transform: dtl(
          ['add', 'operation', 'put'],
          ['add', 'properties', ['dict', '_id', '_S._updated']],
          ['add', 'payload', ['map-dict', renamed, '_.', '_S.']],
        ),
        sink: { type: 'rest', system: 'to-freetext' },
      }),
    ]);
    const query = `query ($id: ID!, $text: String, $first: Int! = 9, $before: ID) { dataset(id: $id) {
      entities(search: $text, first: $first, before: $before) { next isByElasticsearch elasticsearchFailure versions { entityId } }
    } }`;
    async function find(text, more = {}) {
      const { versions, ...page } = (await hub.query(query, { id: ships, text, ...more })).dataset.entities;
      return { ...page, ids: versions.map(({ entityId }) => entityId) };
    }
    await push(
      ships,
      Object.entries({ ada: 'Fram', bo: 'Maud', cy: 'Gjøa', di: 'Fram' }).map(([_id, name]) => ({
        _id,
        name,
      })),
    );
    expect(await find('fram')).toMatchObject({
      ids: ['di', 'ada'],
      isByElasticsearch: false,
      elasticsearchFailure: null,
    });

    const mappings = { properties: { __id: { type: 'keyword' } } };
    const made = await hub.request('PUT', `/api/systems/elasticsearch-freetext/proxy/${ships}`, { mappings });
    expect(made.status).toBe(200);
    expect(await hub.run('ships-freetext')).toMatchObject({ status: 'SUCCEEDED' });
    expect((await server().documents(ships))[0]).toMatchObject({ _id: '0', __id: 'ada', name: 'Fram' });
    expect(await find('maud OR _id:cy')).toMatchObject({ ids: ['cy', 'bo'], isByElasticsearch: true });

    // What the index has yet to get is searched by the hub, and what it has too much of is left out.
    await push(ships, [
      { _id: 'di', name: 'Polarsirkel' },
      { _id: 'ed', name: 'Fram' },
    ]);
    const first = await find('fram', { first: 1 });
    expect(first.ids).toEqual(['ed']);
    expect(await find('fram', { before: first.next })).toMatchObject({ ids: ['ada'], next: null });
    expect(await find('(maud')).toMatchObject({
      ids: ['bo'],
      elasticsearchFailure: expect.stringContaining('400'),
    });

    const viewer = await tokenHolder(hub, ROLE.viewer);
    expect(await viewer.refusal(query, { id: ships, text: 'maud' })).toBeUndefined();
    await hub.request('PUT', `/api/permissions/datasets/${ships}`, [['deny', [ROLE.viewer], ['read_data']]]);
    expect(await viewer.refusal(query, { id: ships, text: 'maud' })).toContain('read_data');
  });
}
