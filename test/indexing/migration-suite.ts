import { changeIndex, withIndex } from '@tahini/engine';
import { embedded, pipe, serve } from '@tahini/testing';
import { numbered } from '../engine/open-hub';
import { indexPipe, openIndexHub } from './index-hub';

const mapped = (properties) => ({
  index_mapping: { dynamic: false },
  index_mapping_properties: Object.fromEntries(
    Object.entries(properties).map(([name, type]) => [name, { type }]),
  ),
});
const [asText, asNumber] = [mapped({ berths: 'keyword' }), mapped({ berths: 'integer' })];

const inspect = (hub, work) => withIndex(hub.hub, 'index', AbortSignal.timeout(30_000), work);
const roles = async (hub) =>
  Object.fromEntries((await inspect(hub, (index) => index.list())).map(({ role, name }) => [role, name]));
const change = (hub, how) => changeIndex(hub.hub, undefined, 'index', how);

export function migrationSuite(server) {
  async function typeOf({ index }, field = 'berths') {
    const [{ mappings }] = Object.values(await server().call('GET', `${index}/_mapping`));
    return mappings.properties[field]?.type;
  }

  test.concurrent('the old index stays up to date after a switch, so a roll back loses nothing', async () => {
    await using hub = await openIndexHub(server(), asText);
    await hub.sync({ _id: 'a', berths: 1, pier: { name: 'North' } }, { _id: 'b', berths: 2 });
    await hub.documents();
    expect((await inspect(hub, (index) => index.unmappedFields())).fields).toEqual([
      { path: 'pier.name', documents: 1 },
    ]);
    const { live: first } = await roles(hub);
    await server().call('PUT', `${first}/_alias/${hub.index}-public`);

    await hub.configure(asNumber);
    await hub.sync();
    const { live: second, ...spare } = await roles(hub);
    expect(spare).toEqual({ previous: first });
    expect(await typeOf({ index: `${hub.index}-public` })).toBe('integer');
    expect(await hub.sync({ _id: 'a', _deleted: true }, { _id: 'c', berths: 3 })).toMatchObject({ read: 2 });

    await change(hub, 'rollBack');
    await hub.sync({ _id: 'd', berths: 4 });
    expect(await roles(hub)).toEqual({ live: first, 'rolled-back': second });
    expect((await hub.documents()).map(({ berths }) => berths)).toEqual([2, 3, 4]);
    await expect(change(hub, 'dropSpare')).rejects.toThrow('would be migrated again');

    await change(hub, 'switchOver');
    await change(hub, 'dropSpare');
    expect(await hub.sync()).toMatchObject({ read: 0 });
    expect(await roles(hub)).toEqual({ live: second });
    expect((await hub.documents()).map(({ berths }) => berths)).toEqual([2, 3, 4]);
  });

  test.concurrent('a document that the new mapping refuses holds the switch until it is mended', async () => {
    await using hub = await openIndexHub(server(), asText);
    await hub.sync({ _id: 'a', berths: 1 }, { _id: 'b', berths: 'many' });
    await hub.configure(asNumber);
    await hub.sync();
    expect(await hub.logged()).toMatch(/refused the document "b"/);
    expect(await hub.logged()).toMatch(/held. The new index has 1 documents, and the live one 2/);

    await hub.sync({ _id: 'a', berths: 'few' }, { _id: 'b', berths: 2 });
    expect(await typeOf(hub)).toBe('keyword');
    expect((await hub.documents()).map(({ berths }) => berths)).toEqual(['few', 2]);

    await hub.sync({ _id: 'a', berths: 5 });
    expect(await typeOf(hub)).toBe('integer');
    expect((await hub.documents()).map(({ berths }) => berths)).toEqual([5, 2]);
  });

  test.concurrent(
    'a new mapping frees a blocked pipe, but equal counts of other documents are not enough',
    async () => {
      await using hub = await openIndexHub(server(), asNumber);
      await expect(hub.sync({ _id: 'a', berths: 1 }, { _id: 'b', berths: 'many' })).rejects.toThrow('"b"');
      await server().call('PUT', `${hub.index}/_doc/theirs`, {});
      await hub.configure(asText);
      await hub.sync();
      expect(await hub.logged()).toContain('lacks documents that the live one has: "theirs"');
      expect(await hub.failures()).toEqual([]);

      await change(hub, 'switchOver');
      expect((await hub.documents()).map(({ _id }) => _id)).toEqual(['a', 'b']);
    },
  );

  test.concurrent(
    'an index that was there before is extended if it can be, and else replaced only on request',
    async () => {
      await using hub = await openIndexHub(server(), asText);
      const { call } = server();
      await call('PUT', hub.index);
      await hub.sync({ _id: 'a', berths: 1, town: 'Oslo' });
      await hub.configure(mapped({ berths: 'keyword', town: 'keyword' }));
      await hub.sync();
      await hub.documents();
      expect(await call('GET', `${hub.index}/_count?q=town:Oslo`)).toMatchObject({ count: 1 });
      expect(await roles(hub)).toEqual({ live: hub.index });

      await hub.configure(asNumber);
      await hub.sync();
      expect(await hub.logged()).toContain('replaced only when you say so');
      expect(await typeOf(hub)).toBe('keyword');

      await change(hub, 'switchOver');
      await hub.sync({ _id: 'b', berths: 2 });
      const { previous } = await roles(hub);
      expect([await typeOf(hub), await typeOf({ index: previous })]).toEqual(['integer', 'keyword']);
      expect(await hub.documents(previous)).toHaveLength(2);
    },
  );

  test.concurrent(
    'a mapping that is put back calls the migration off, and a deleted index is filled again',
    async () => {
      await using hub = await openIndexHub(server(), asText);
      await hub.sync({ _id: 'a', berths: 'many' });
      await hub.configure(asNumber);
      await hub.sync();
      const { live, next } = await roles(hub);
      await expect(change(hub, 'rollBack')).rejects.toThrow('no index to roll back to');
      await hub.configure(asText);
      await hub.sync();
      expect(await roles(hub)).toEqual({ live });
      await expect(hub.documents(next)).rejects.toThrow('404');

      await server().call('DELETE', live);
      await hub.sync();
      expect(await hub.documents()).toHaveLength(1);
    },
  );

  test.concurrent('pipes that share an index add to its mapping, and none migrates it', async () => {
    await using hub = await openIndexHub(server(), asText);
    const { sink } = indexPipe(hub.index, mapped({ town: 'keyword' }));
    await hub.save(pipe('towns', embedded({ _id: 't', town: 'Oslo' }), { sink }));
    await hub.sync({ _id: 'a', berths: 1 });
    await hub.run('towns');
    expect([await typeOf(hub), await typeOf(hub, 'town')]).toEqual(['keyword', 'keyword']);

    await hub.configure(asNumber);
    await expect(hub.sync()).rejects.toThrow('written by several pipes');
    expect(await hub.documents()).toHaveLength(2);
  });

  test.concurrent('a source outside the hub is read again, but side effects wait for a restart', async () => {
    await using hub = await openIndexHub(server());
    await using api = await serve(({ url }) =>
      url.searchParams.has('since') ? [] : numbered(3, (n) => ({ _updated: n, berths: n })),
    );
    const source = { type: 'json', url: api.url, supports_since: true };
    for (const sink of [asText, asNumber]) {
      await hub.configure(sink, { source });
      await hub.sync();
    }
    expect([await typeOf(hub), (await hub.documents()).length]).toEqual(['integer', 3]);

    await using service = await serve(() => numbered(3));
    await hub.configure(asText, {
      source,
      transform: { type: 'http', url: service.url, side_effects: true },
    });
    await hub.sync();
    expect([await typeOf(hub), service.requests.length]).toEqual(['integer', 0]);
    expect(await hub.logged()).toContain('keeps its old mapping');
    expect(await hub.run('index', { isRescan: true })).toMatchObject({ status: 'succeeded' });
    expect(await typeOf(hub)).toBe('keyword');
  });
}
