import { z } from '@tahini/sdk';
import { type CompactionDefaults, compactionDefaults } from './compaction';
import type { ConfigDocument } from './config-document';
import { type Finding, isObstacle, MISSING_VARIABLE, type Report } from './findings';
import { type IndexTopics, readIndexTopics } from './index-topics';
import { Section } from './section';
import type { Variables } from './variables';

export const ifSourceEmpty = z.enum(['accept', 'fail']);

export const hubOptions = z.object({
  namespaced_identifiers: z.boolean().default(false),
  namespaces: z.object({ default: z.record(z.string(), z.string()).optional() }).default({}),
});
export const taskManager = z.object({
  disable_user_pipes: z.boolean().default(false),
  disable_pump_scheduler: z.boolean().default(false),
});
export const globalDefaults = z.object({
  eager_load_microservices: z.boolean().default(true),
  use_signalling_internally: z.boolean().default(true),
  reprocessing_policy: z.enum(['automatic', 'continue']).optional(),
  rescan_when_config_changes: z.boolean().optional(),
  if_source_empty: ifSourceEmpty.optional(),
  max_merged: z.int().min(1).default(50_000),
  require_populated_input: z.boolean().default(false),
  ignore_non_existent_datasets: z.boolean().default(true),
});

/** What `node-metadata.conf.json` sets for every pipe. */
export type Defaults = z.output<typeof hubOptions> &
  z.output<typeof globalDefaults> & {
    compaction?: CompactionDefaults;
    /** Why a setting could not be read. What stands in its place is a guess. */
    unread: Record<string, Pick<Finding, 'code' | 'problem' | 'remedy'>>;
  };

/** These decide only when something starts, so a guess does no harm. */
const HARMLESS = ['eager_load_microservices', 'use_signalling_internally'];

function unreadIn({ report }: Section, schema: z.ZodObject): Defaults['unread'] {
  const obstacles = report.own.filter(isObstacle);
  return Object.fromEntries(
    Object.keys(schema.shape).flatMap((key) => {
      const cause = obstacles.find(({ at }) => (at.path?.[report.path.length] ?? key) === key);
      if (!cause || HARMLESS.includes(key)) return [];
      const problem = `It goes by the metadata's "${key}", which cannot be read. ${cause.problem}`;
      return [[key, { code: cause.code, problem, remedy: cause.remedy }]];
    }),
  );
}

/** Reports each unread setting that is asked for, so ask for one only where it counts. */
export function watchDefaults(
  given: Defaults,
  report: Report,
): { defaults: Defaults; hasGuessed: () => boolean } {
  const [defaults, guessed] = [{ ...given }, new Set<string>()];
  for (const [key, { code, problem, remedy }] of Object.entries(given.unread)) {
    const get = (): unknown => {
      // Not an error, which would keep the config from being saved for a fault that is not its own.
      if (!guessed.has(key))
        report.add(code === MISSING_VARIABLE ? 'warning' : 'unsupported', code, problem, remedy);
      guessed.add(key);
      return given[key as keyof Defaults];
    };
    Object.defineProperty(defaults, key, { get });
  }
  return { defaults, hasGuessed: () => guessed.size > 0 };
}

/** The namespaces that stand for URIs, as DTL's compiler takes them. */
export const uriPrefixesOf = ({ namespaces }: Defaults): { uriPrefixes?: Record<string, string> } =>
  namespaces.default ? { uriPrefixes: namespaces.default } : {};

export function readMetadata(
  document: ConfigDocument | undefined,
  variables: Variables,
): { defaults: Defaults; areSchedulesOff: boolean; indexTopics?: IndexTopics; findings: readonly Finding[] } {
  const section = Section.of(document ?? { text: '{}' }, variables);
  const inner = section.at('global_defaults');
  section.reportOtherKeys([
    '_id',
    'global_defaults',
    'task_manager',
    'index_requests',
    ...Object.keys(hubOptions.shape),
  ]);
  inner.reportOtherKeys(Object.keys({ ...globalDefaults.shape, ...compactionDefaults.shape }));
  section.at('namespaces').reportOtherKeys(['default']);
  const defaults = {
    ...(section.read(hubOptions) ?? section.salvage(hubOptions)),
    ...(inner.read(globalDefaults) ?? inner.salvage(globalDefaults)),
    compaction: inner.read(compactionDefaults),
    unread: { ...unreadIn(section, hubOptions), ...unreadIn(inner, globalDefaults) },
  };
  const switches = section.at('task_manager');
  switches.reportOtherKeys(Object.keys(taskManager.shape));
  const switched = switches.read(taskManager);
  // One that cannot be read may be meant to hold the pumps.
  const areSchedulesOff = !switched || Object.values(switched).includes(true);
  const indexTopics = readIndexTopics(section.at('index_requests'));
  return { defaults, areSchedulesOff, indexTopics, findings: section.report.findings };
}
