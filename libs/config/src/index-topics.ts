import { didYouMean } from '@tahini/problem';
import { z } from '@tahini/sdk';
import { type ConfigDocument, reportOn } from './config-document';
import type { Finding } from './findings';
import type { Section } from './section';
import type { System } from './system';

const name = z
  .string()
  .regex(/^[\w.-]{1,249}$/, 'Use up to 249 letters, digits, dots, dashes and underscores.');

type Subscription = Record<'topic' | 'group' | 'dead_letter_topic', string>;

const subscription = (topic: string, group: string, deadLetters: string): z.ZodType<Subscription | null> =>
  z
    .object({
      topic: name.default(topic).describe('The topic to read.'),
      group: z.string().min(1).default(group).describe('The consumer group that keeps the offsets.'),
      dead_letter_topic: name.default(deadLetters).describe('Gets each message that is unreadable or fails.'),
    })
    .nullable()
    .prefault({});

/** The defaults are Maestro's. */
export const indexTopicsOptions = z
  .object({
    system: z.string().describe('Give the id of a system:kafka.'),
    requests: subscription(
      'maestro_index_requests',
      'requestsConsumerGrp',
      'maestro_index_requests_dlq',
    ).describe('Where index requests arrive. Null turns it off.'),
    analyses: subscription('song-analysis', 'songConsumerGrp', 'maestro_song_analysis_dlq').describe(
      'Where SONG tells of changed analyses. Null turns it off.',
    ),
    retries: z.int().min(0).max(100).default(2).describe('How often a request that fails is made again.'),
    retry_delay: z.number().min(0).max(3600).default(5).describe('Seconds before the first retry.'),
  })
  .refine(
    ({ requests, analyses }) =>
      [requests, analyses].every(
        (each) => !each || ![requests?.topic, analyses?.topic].includes(each.dead_letter_topic),
      ),
    'Dead letters cannot go to a topic that is read, or they would go round for ever.',
  );

export type IndexTopics = z.output<typeof indexTopicsOptions>;

export function readIndexTopics(section: Section): IndexTopics | undefined {
  if (section.isAbsent || !section.expectObject()) return undefined;
  section.reportOtherKeys(Object.keys(indexTopicsOptions.shape));
  for (const inner of [section.at('requests'), section.at('analyses')])
    if (inner.plain) inner.reportOtherKeys(['topic', 'group', 'dead_letter_topic']);
  return section.read(indexTopicsOptions);
}

export function checkIndexTopics(
  metadata: ConfigDocument,
  { system: id }: IndexTopics,
  systems: ReadonlyMap<string, System>,
): Finding[] {
  const report = reportOn(metadata);
  const [place, type] = [report.at('index_requests', 'system'), systems.get(id)?.type];
  if (type === undefined) {
    const remedy = didYouMean(id, systems.keys()) ?? 'Create the system first.';
    place.add('error', 'unknown-system', `There is no system "${id}".`, remedy);
  } else if (type !== 'system:kafka') {
    place.add('error', 'wrong-system', `Index requests cannot come from a ${type}.`, 'Name a system:kafka.');
  }
  return report.findings;
}
