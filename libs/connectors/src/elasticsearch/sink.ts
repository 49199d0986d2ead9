import { defineSink } from '@tahini/sdk';
import { manageIndex } from './managed-index';
import { designOf, sinkOptions } from './options';
import { IndexSender } from './sender';

export const elasticsearchSink = defineSink({
  type: 'elasticsearch',
  summary: 'Keeps a document in Elasticsearch or OpenSearch for each entity.',
  systems: ['system:elasticsearch'],
  needsSystem: true,
  notes: [
    "`_id` is the document's id, and `$index` names its index. Other top-level properties that start with `_` or `$` are left out. A deleted entity deletes its document.",
    '[Elasticsearch](elasticsearch.md) describes versions, errors and mapping migrations.',
    'It is tested against OpenSearch 3.5. It has never been run against Elasticsearch itself.',
  ],
  config: sinkOptions,
  example: { default_index: 'stations', index_mapping_properties: { name: { type: 'keyword' } } },
  indexName: (config) => config.default_index ?? undefined,
  manageIndex,
  gathersPages: true,
  takesUnparsed: true,
  refills: (config) => Boolean(config.default_index && (designOf(config) ?? config.index_check_document)),
  resetWarning: ({ default_index, first_run_delete_query }) =>
    first_run_delete_query
      ? `The documents in "${default_index}" that match "first_run_delete_query" are deleted first.`
      : undefined,
  open: (config, context) => new IndexSender(config, context).open(),
});
