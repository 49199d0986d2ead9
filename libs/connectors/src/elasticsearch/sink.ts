import { defineSink, Problem, type Refusal, z } from '@tahini/sdk';
import { Bulk, type Write } from './bulk';
import { changeOf, INDEX_NAME_RULE, indexOf, isIndexName } from './document';
import type { Cluster } from './system';

const options = z.object({
  default_index: z
    .string()
    .refine(isIndexName, INDEX_NAME_RULE)
    .nullish()
    .describe('The index for entities without `$index`.'),
  index_mapping_properties: z
    .record(z.string(), z.unknown())
    .nullish()
    .describe("The `properties` of the index's mapping."),
});

export const elasticsearchSink = defineSink({
  type: 'elasticsearch',
  summary: 'Keeps a document in Elasticsearch or OpenSearch for each entity.',
  systems: ['system:elasticsearch'],
  needsSystem: true,
  config: options,
  example: { default_index: 'stations' },
  indexName: (config) => config.default_index ?? undefined,
  async open(config, context) {
    const cluster = context.system as Cluster;
    const bulk = new Bulk(cluster, context);
    if (config.default_index && config.index_mapping_properties) {
      const path = encodeURIComponent(config.default_index);
      const put = { method: 'PUT', headers: { 'content-type': 'application/json' }, signal: context.signal };
      await (await cluster.request(path, put)).discard();
      const body = JSON.stringify({ properties: config.index_mapping_properties });
      const answer = await cluster.request(`${path}/_mapping`, { ...put, body });
      if (!answer.isOk) throw await answer.problem();
      await answer.discard();
    }
    return {
      async send(entities) {
        const refusals: Refusal[] = [];
        const latest = new Map<string, Write & { at: number }>();
        entities.forEach((entity, at) => {
          try {
            const write = { ...changeOf(entity), index: indexOf(entity, config.default_index), at };
            latest.set(`${write.index} ${write.id}`, write);
          } catch (problem) {
            if (!(problem instanceof Problem)) throw problem;
            refusals.push({ at, problem });
          }
        });
        const refused = await bulk.write([...latest.values()]);
        for (const write of latest.values())
          if (refused.has(write)) refusals.push({ at: write.at, problem: refused.get(write)! });
        return refusals;
      },
    };
  },
});
