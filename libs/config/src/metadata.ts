import { z } from '@tahini/sdk';
import { type CompactionDefaults, compactionDefaults } from './compaction';
import type { ConfigDocument } from './config-document';
import type { Finding } from './findings';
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
  z.output<typeof globalDefaults> & { compaction?: CompactionDefaults };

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
  };
  const switches = section.at('task_manager');
  switches.reportOtherKeys(Object.keys(taskManager.shape));
  const areSchedulesOff = Object.values(switches.read(taskManager) ?? switches.salvage(taskManager)).includes(
    true,
  );
  const indexTopics = readIndexTopics(section.at('index_requests'));
  return { defaults, areSchedulesOff, indexTopics, findings: section.report.findings };
}
