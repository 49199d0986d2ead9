import { z } from '@tahini/sdk';

export const names = z.array(z.string());

export const keyOption = z.union([z.string(), names.min(1)]).nullish();

const lines = z.union([z.string(), names]).nullish();

export const sourceOptions = z
  .object({
    table: z
      .string()
      .nullish()
      .describe('The table or view to read, without its schema. It wins over `query`.'),
    schema: z.string().nullish().describe("The table's schema. By default the account's own."),
    query: lines.describe('The query to run, as one string or as a list of lines.'),
    primary_key: keyOption.describe(
      "The column whose value is the `_id`. Several are joined as in the `csv` source. By default the table's primary key.",
    ),
    updated_column: z
      .string()
      .nullish()
      .describe('A column that grows when a row changes. With it, a run reads only what has changed.'),
    updated_query: lines.describe('With `query`: the query for what has changed, with `:since` in it.'),
    updated_overlap: z
      .int()
      .min(1)
      .default(300)
      .describe('Seconds that a run reads back, when `updated_column` is a time. Sesam has no such option.'),
    is_chronological_full: z
      .boolean()
      .default(true)
      .describe('With `false`, a full read of a table is not sorted by `updated_column`.'),
    slice_columns: names
      .max(8)
      .default([])
      .describe(
        'Columns of text or integers, the widest first, by whose values a run can read one [slice](pipes.md#running-a-slice). Sesam has no such option.',
      ),
    whitelist: names.nullish().describe('The columns to give. By default all.'),
    blacklist: names.nullish().describe('The columns to leave out.'),
    preserve_null_values: z
      .boolean()
      .default(false)
      .describe('Gives `NULL` as `null`, where it is left out.'),
    fetch_size: z.int().min(1).max(1_000_000).default(1000).describe('The most rows to fetch at a time.'),
  })
  .superRefine((config, context) => {
    const refuse = (option: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [option], message });
    if (config.table) return;
    if (!config.query?.length) refuse('table', 'Set "table" or "query".');
    else if (!config.primary_key) refuse('primary_key', 'A query needs "primary_key".');
    if (config.updated_query && ![config.updated_query].flat().join().includes(':since'))
      refuse('updated_query', 'It must have ":since" in it.');
  });

export type SourceConfig = z.output<typeof sourceOptions>;

export const isIncremental = (config: SourceConfig): boolean =>
  Boolean(config.updated_column && (config.table || config.updated_query));
