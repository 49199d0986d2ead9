import { dataset, pipe, receiver } from '@tahini/testing';
import { openHub } from '../engine/open-hub';

export function sinkSuite(server) {
  test('it writes and deletes documents', async () => {
    const index = server().newName('docks');
    await using hub = await openHub(
      { _id: 'search', type: 'system:elasticsearch', hosts: [server().url] },
      receiver('docks'),
      pipe('index', dataset('docks'), {
        sink: {
          type: 'elasticsearch',
          system: 'search',
          default_index: index,
          index_mapping_properties: { n: { type: 'long' } },
        },
      }),
    );
    await hub.push('docks', [
      { _id: 'a', n: 1 },
      { _id: 'b', n: 2 },
    ]);
    expect(await hub.run('index')).toMatchObject({ status: 'succeeded' });
    await hub.push('docks', [{ _id: 'a', _deleted: true }]);
    await hub.run('index');
    expect(await server().documents(index)).toEqual([{ _id: 'b', n: 2 }]);
  });
}
