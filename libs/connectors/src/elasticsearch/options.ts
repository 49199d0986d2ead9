import { createHash } from 'node:crypto';
import { type Dict, encodeSorted } from '@tahini/entity';
import { z } from '@tahini/sdk';
import { INDEX_NAME_RULE, isIndexName } from './document';

const object = z.record(z.string(), z.unknown());

export const sinkOptions = z
  .object({
    default_index: z
      .string()
      .refine(isIndexName, INDEX_NAME_RULE)
      .nullish()
      .describe('The index for entities without `$index`.'),
    default_type: z
      .string()
      .nullish()
      .describe(
        'It and `$type` are not sent, and the log says so: an index has had just one type since Elasticsearch 7.',
      ),
    index_mapping_properties: object
      .nullish()
      .describe("The `properties` of the index's mapping. A change starts a migration."),
    index_check_document: z
      .union([z.string().min(1), z.looseObject({ _id: z.string().min(1) })])
      .nullish()
      .describe(
        'The id of a document to keep in `default_index`, or the whole document with its `_id`. When it is gone or differs, everything is sent again.',
      ),
    first_run_delete_query: object
      .nullish()
      .describe('A `match` query for what to delete from `default_index` at the start of each full run.'),
    index_mapping: object
      .nullish()
      .describe(
        'The rest of the mapping, such as `dynamic`. A change starts a migration. Sesam lacks this option and the next.',
      ),
    index_settings: object
      .nullish()
      .describe('The settings of a new index, such as `analysis`. A change starts a migration.'),
  })
  .superRefine((config, context) => {
    for (const option of ['index_check_document', 'first_run_delete_query', 'index_settings'] as const) {
      if (config[option] == null || config.default_index != null) continue;
      context.addIssue({ code: 'custom', path: [option], message: `"${option}" needs "default_index".` });
    }
  });

export type SinkOptions = z.output<typeof sinkOptions>;

/** How the config wants an index made. */
export interface Design {
  mappings: Record<string, unknown>;
  settings?: object;
  /** Ends the name of each index that is made so. */
  hash: string;
}

export function designOf(config: SinkOptions): Design | undefined {
  const { index_mapping: rest, index_mapping_properties: own, index_settings: settings } = config;
  if (!rest && !own && !settings) return undefined;
  const mappings = { ...rest, properties: { ...(rest?.properties as object), ...own } };
  const text = encodeSorted([mappings, settings ?? {}] as Dict[]);
  const hash = createHash('sha256').update(text).digest('hex').slice(0, 8);
  return { mappings, settings: settings ?? undefined, hash };
}
