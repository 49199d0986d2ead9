import type { Entity, Value } from '@tahini/entity';
import { defineSource, Problem, type SliceKey, type SourceContext, z } from '@tahini/sdk';
import { checkedAnalysis, idIn } from './analysis';
import type { SongConnection } from './system';

const STUDY_READS = 3;

const options = z.object({
  states: z
    .array(z.enum(['PUBLISHED', 'UNPUBLISHED', 'SUPPRESSED']))
    .min(1)
    .default(['PUBLISHED'])
    .describe('The states of the analyses to read. One that gets another state is deleted.'),
  page_size: z.int().min(1).max(10_000).default(25).describe('The analyses to ask for at a time.'),
});

type Config = z.output<typeof options>;

const textIn = (field: string) => (entity: Entity) =>
  typeof entity[field] === 'string' ? entity[field] : undefined;

const KEYS: SliceKey[] = [
  { name: 'study', valueIn: textIn('studyId') },
  { name: 'analysis', needs: 'study', valueIn: textIn('analysisId') },
];

function entitiesOf(study: string, analyses: Value[], { states }: Config, context: SourceContext): Entity[] {
  const { repository } = context.system as SongConnection;
  return analyses.flatMap((given) => {
    try {
      const analysis = checkedAnalysis(given);
      if (analysis.studyId !== study || typeof analysis.analysisState !== 'string') {
        const lack =
          analysis.studyId === study ? 'has no state' : `belongs to ${JSON.stringify(analysis.studyId)}`;
        throw new Problem('invalid-analysis', {
          problem: `The analysis ${JSON.stringify(analysis.analysisId)} ${lack}.`,
        });
      }
      if (!(states as string[]).includes(analysis.analysisState)) return [];
      // A field of SONG's must not pass for one of the hub's, such as `_deleted`.
      const fields = Object.entries(analysis).filter(([name]) => !name.startsWith('_'));
      return { ...Object.fromEntries(fields), _id: analysis.analysisId, $repository: repository };
    } catch (error) {
      const analysis = idIn(given);
      context.skipSlice(analysis === undefined ? { study } : { study, analysis }, error);
      return [];
    }
  });
}

/**
 * Pages go by offset. When an analysis leaves the study between two of them, the rest move up, and one that is passed
 * over would be taken for gone. So a study that has shrunk meanwhile is read again.
 */
async function* readStudy(study: string, config: Config, context: SourceContext): AsyncGenerator<Entity[]> {
  const song = context.system as SongConnection;
  const query = { analysisStates: config.states.join(), limit: String(config.page_size) };
  for (let reads = 0; reads < STUDY_READS; reads++) {
    for (let offset = 0, total = 0, first: string | undefined; ;) {
      const { analyses, totalAnalyses } = await song.page(
        study,
        { ...query, offset: String(offset) },
        context,
      );
      if (totalAnalyses < total || (analyses.length === 0 && offset < totalAnalyses)) break;
      const isRepeat = first !== undefined && totalAnalyses === total && idIn(analyses[0] ?? null) === first;
      if (isRepeat) break;
      yield entitiesOf(study, analyses, config, context);
      [offset, total, first] = [offset + analyses.length, totalAnalyses, idIn(analyses[0] ?? null)];
      if (offset >= total) return;
    }
  }
  throw new Problem('song-pages-differ', {
    kind: 'unavailable',
    problem: `In ${STUDY_READS} reads, the study's pages did not add up to its "totalAnalyses".`,
    remedy: 'If analyses are being unpublished, run it again when that is done.',
  });
}

export const songSource = defineSource({
  type: 'song',
  summary: 'Reads the analyses of a SONG repository, a page at a time.',
  systems: ['system:song'],
  needsSystem: true,
  notes: [
    'An entity is an analysis as SONG gave it, with its `analysisId` as `_id` and the repository in `$repository`. A run can be restricted to a [slice](pipes.md#running-a-slice): a `study`, or an `analysis` of one.',
    'A study that cannot be read, or an analysis that lacks an id of its own, a file, a sample, a specimen or a donor, keeps what it gave earlier. All others are read, and then the run fails and names it.',
  ],
  config: options,
  example: {},
  onlyReads: () => true,
  sliceKeys: () => KEYS,
  async *read(config, context) {
    const song = context.system as SongConnection;
    const { study: only, analysis } = context.slice ?? {};
    if (only !== undefined) {
      if (analysis === undefined) yield* readStudy(only, config, context);
      else yield entitiesOf(only, [await song.analysis(only, analysis, context)], config, context);
      return;
    }
    for (const study of await song.studies(context)) {
      try {
        yield* readStudy(study, config, context);
      } catch (error) {
        context.signal.throwIfAborted();
        context.skipSlice({ study }, error);
      }
    }
  },
});
