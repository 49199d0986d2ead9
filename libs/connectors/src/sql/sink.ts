import { defineSink } from '@tahini/sdk';
import { sinkOptions } from './sink-options';
import { sqlSystems } from './systems';

export const sqlSink = defineSink({
  type: 'sql',
  summary: 'Inserts or updates a row for each entity, and deletes the row of a deleted one.',
  notes: [
    'A batch is one transaction of bulk statements, so the options that tune bulk files are not used. If the database refuses an entity, only that entity fails.',
    "A property goes to the column of its name, in any letter case. The run's log names those that have no column. A list or a dict is written as JSON, unless the column is an array or a set. In a JSON column its values have no transit tags, so a decimal is a number.",
    'A column that the entity lacks gets `NULL` or its default, so no old value stays behind. A default that the database makes up, such as an identity or the current time, is set only in a new row. To leave a column to others, put it in `blacklist`.',
    "A deleted entity that lacks the key's properties is found by its `_id`, provided that the `_id` was the key in all that the pipe has written. Otherwise it fails.",
  ],
  systems: sqlSystems.map(({ type }) => type),
  needsSystem: true,
  config: sinkOptions,
  example: { table: 'customers', primary_key: 'id' },
  data: ['schema_definition'],
  batchSize: (config) => config.batch_size,
  resetWarning(config) {
    if (config.create_table_if_missing && config.recreate_table_on_first_run)
      return `It first drops the table "${config.table}", and creates it again.`;
    return config.truncate_table_on_first_run ? `It first empties the table "${config.table}".` : undefined;
  },
  open: async (config, context) => new (await import('./table-sender')).TableSender(config, context),
});
