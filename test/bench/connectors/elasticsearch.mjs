// The official client is handed its documents in memory, while Tahini's time includes reading them from Postgres.
import { seconds } from '../measure.mjs';
import { fromRows, row, withServer } from '../parts/connectors.mjs';
import { loadPeers } from '../peers/load.mjs';

const types = {
  id: 'long',
  name: 'text',
  city: 'keyword',
  email: 'keyword',
  balance: 'double',
  active: 'boolean',
};
const properties = Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));

async function* rows(size) {
  for (let n = 0; n < size; n++) yield row(n);
}

export default async function ({ sizes, rounds, measure }) {
  const [client] = await loadPeers(['opensearch']);
  await withServer('opensearch', 'startOpenSearch', [{ javaOptions: [] }], async ({ url, call, newName }) => {
    async function countAndDrop(name) {
      await call('POST', `${name}/_refresh`);
      const { count } = await call('GET', `${name}/_count`);
      for (const index of Object.keys(await call('GET', name))) await call('DELETE', index);
      return count;
    }
    async function byClient(size) {
      const index = newName('client');
      const time = await seconds(async () => {
        await call('PUT', index, { mappings: { properties } });
        await client.bulkIndex(url, index, rows(size));
      });
      if ((await countAndDrop(index)) !== size) throw new Error('The client lost documents.');
      return { 'bulk helper': time };
    }

    // Whoever came first would pay for the server's compiler.
    await byClient(Math.min(sizes.at(-1), 300_000));
    for (const size of sizes) {
      for (let round = 0; round < rounds; round++) {
        const index = newName('tahini');
        const system = { _id: 'search', type: 'system:elasticsearch', hosts: [url] };
        const sink = {
          type: 'elasticsearch',
          system: 'search',
          default_index: index,
          index_mapping_properties: properties,
        };
        await measure('`elasticsearch` sink', size, {
          ...fromRows(system, sink),
          count: () => countAndDrop(index),
          beside: () => byClient(size),
        });
      }
    }
  });
}
