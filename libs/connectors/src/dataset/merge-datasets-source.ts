import { defineSource, z } from '@tahini/sdk';
import { combinerOptions, datasetIds, inputOf, readCombined } from './options';

export const mergeDatasetsSource = defineSource({
  type: 'merge_datasets',
  summary: 'Makes one entity of those that have the same `_id` in several datasets.',
  notes: ['Changes come dataset by dataset. Sesam orders them by `_ts`.'],
  config: z.object({
    datasets: datasetIds,
    strategy: z
      .enum(['latest', 'all', 'list'])
      .default('latest')
      .describe(
        "Gives the version that was written last, or each dataset's under the dataset's id. With `all`, the entity is deleted when every one is. `list`, which Sesam lacks, puts the live ones in `$merged`, in the order of `datasets`, and by default has no `initial_datasets`, unless it sets `require_populated_input`.",
      ),
    ...combinerOptions.shape,
  }),
  example: { datasets: ['stations', 'station-status'], strategy: 'all' },
  dataset: (config) => ({
    ...inputOf(config.datasets, config),
    ...(config.strategy === 'list' &&
      !config.require_populated_input && { initialIds: config.initial_datasets ?? [] }),
    combination: { kind: 'by-id', strategy: config.strategy },
  }),
  read: readCombined,
});
