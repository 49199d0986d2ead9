import { type Context, type ManagedIndex, Problem } from '@tahini/sdk';
import { Api } from './api';
import { Family } from './family';
import { designOf, type SinkOptions } from './options';
import type { Cluster } from './system';
import { unmappedFields } from './unmapped';

/** This many of the newest documents, where a new field first shows, and as many from anywhere. */
const SAMPLE = 250;

export function manageIndex(config: SinkOptions, { system, signal }: Context): ManagedIndex {
  const api = new Api(system as Cluster, signal);
  const design = designOf(config);
  const name = config.default_index!;
  const read = (): Promise<Family> => new Family(api, name).read();
  const refuse = (problem: string): never => {
    throw new Problem('no-such-index', { kind: 'conflict', problem: `"${name}" ${problem}.` });
  };
  return {
    async list() {
      const { members } = await read();
      return Promise.all(
        members.map(async ({ name, role, hash }) => ({
          name,
          role,
          documents: await api.count(name),
          isOwn: hash !== undefined,
          hasConfiguredMapping: hash !== undefined && hash === design?.hash,
        })),
      );
    },
    async unmappedFields() {
      const live = (await read()).one('live');
      if (!live) return { sampled: 0, fields: [] };
      const samples = await Promise.all([
        api.search(name, { size: SAMPLE, sort: [{ _seq_no: 'desc' }] }),
        api.search(name, {
          size: SAMPLE,
          query: { function_score: { random_score: { seed: 1, field: '_seq_no' } } },
        }),
      ]);
      const documents = [...new Map(samples.flat().map(({ _id, _source }) => [_id, _source])).values()];
      const fields = unmappedFields(documents, design?.mappings ?? {}, live.mappings);
      return { sampled: documents.length, fields };
    },
    async switchOver() {
      const family = await read();
      const chosen = family.one('next') ?? family.one('rolled-back') ?? refuse('has no index to switch to');
      await api.refresh(chosen.name);
      return family.promote(chosen, 'previous');
    },
    async rollBack() {
      const family = await read();
      const chosen = family.one('previous') ?? refuse('has no index to roll back to');
      if (family.one('next')) refuse('is being migrated. To call that off, put the mapping back as it was');
      await api.refresh(chosen.name);
      return family.promote(chosen, 'rolled-back');
    },
    async dropSpare() {
      const family = await read();
      const spare = family.one('previous') ?? family.one('rolled-back') ?? refuse('has no spare index');
      if (spare.role === 'rolled-back' && spare.hash === design?.hash)
        refuse('would be migrated again at once. Change the mapping first, or put it back as it was');
      await family.drop(spare);
      return `Deleted the index "${spare.name}".`;
    },
  };
}
