import { defineSource } from '@tahini/sdk';
import { sliceKeysOf } from './slices';
import { isIncremental, sourceOptions } from './source-options';
import { sqlSystems } from './systems';

export const sqlSource = defineSource({
  type: 'sql',
  summary: 'Reads each row of a table, a view or a query as an entity.',
  notes: [
    'Rows are streamed, in a transaction that is never committed. What is no date or number, such as `infinity`, `0000-00-00` or `NaN`, arrives as text. The options find a column in any letter case. A row whose key is `NULL` fails the run.',
    'A row can commit after a later one was read, so `since` stays behind the newest `updated_column`. It does not move while a transaction that was open during the read is still open. A time also stays `updated_overlap` behind, for clocks that differ, and a time in the future does not move it. Rows that are read again make no new version in a dataset, but an outside sink gets them again.',
    'To see open transactions, the account needs `PROCESS` in MySQL, `VIEW SERVER STATE` in SQL Server, or `SELECT` on `gv$transaction` in Oracle. PostgreSQL and a `rowversion` column need nothing. Without that right, or on a replica, a transaction must commit within `updated_overlap`; for a number, before the next run.',
    "Only a full read finds rows that were deleted, or whose `updated_column` is `NULL`. Set the pump's `rescan_cron_expression`, or use `tahini run --rescan ID`.",
  ],
  systems: sqlSystems.map(({ type }) => type),
  needsSystem: true,
  config: sourceOptions,
  example: { table: 'customers', updated_column: 'changed_at' },
  takesSince: true,
  sliceKeys: sliceKeysOf,
  sinceDefaults: (config) => ({
    supports_since: isIncremental(config),
    is_chronological: Boolean(config.table && config.updated_column),
  }),
  // A query may call a procedure, whose work no rollback is sure to undo.
  onlyReads: ({ table }) => Boolean(table),
  async *read(config, context) {
    yield* (await import('./read')).readRows(config, context);
  },
});
