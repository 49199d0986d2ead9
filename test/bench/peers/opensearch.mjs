// Elasticsearch's own client refuses OpenSearch, so this is OpenSearch's, which has the same bulk helper.
import { Client } from '@opensearch-project/opensearch';

/** With the helper's defaults: five requests of 5 MB at a time. */
export async function bulkIndex(url, index, entities) {
  const client = new Client({ node: url });
  const { failed } = await client.helpers.bulk({
    datasource: entities,
    onDocument: ({ _id, ...document }) => [{ index: { _index: index, _id } }, document],
  });
  await client.close();
  if (failed > 0) throw new Error(`The client failed to index ${failed} documents.`);
}
