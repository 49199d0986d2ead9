import { z } from '@tahini/sdk';
import type { Section } from './section';

const DAY_SECONDS = 86_400;
const DEFAULT_VERSIONS = 2;
/** Sesam keeps two versions and no more. Unless told otherwise, Tahini keeps recent history too. */
const DEFAULT_HOURS = 720;
const CENTURY_HOURS = 876_600;

const versions = z.int().min(0).max(1_000_000).optional().describe('Give a number from 0 to 1,000,000.');
const hours = z.number().min(0).max(CENTURY_HOURS).optional().describe('Give a number of hours.');
const seconds = z.number().min(0).optional().describe('Give a number of seconds.');
const growth = z.number().min(1).optional().describe('Give 1 or more: 1.1 waits for 10% more versions.');

export const compactionOptions = z.object({
  automatic: z.boolean().default(true),
  sink: z.boolean().optional(),
  keep_versions: versions,
  time_threshold_hours: hours,
  time_threshold_hours_pump: hours,
  growth_threshold: growth,
  compaction_interval: seconds,
  ttl_deletes_hours: hours,
  ttl_deletes_timeout_seconds: z.number().positive().default(60),
  retract: z.boolean().default(false),
  retract_timeout_seconds: z.number().positive().default(60),
});

/** Its part of `global_defaults`. */
export const compactionDefaults = z.object({
  default_compaction_type: z.enum(['sink', 'background']).default('sink'),
  compaction_interval: seconds,
  compaction_keep_versions: versions,
  compaction_time_threshold_hours: hours,
  compaction_time_threshold_hours_pump: hours,
  compaction_growth_threshold: growth,
});
export type CompactionDefaults = z.output<typeof compactionDefaults>;

export interface Compaction {
  /** Each entity keeps this many of its versions that are older than `hours`, and all that are newer. */
  keepVersions: number;
  hours: number;
  /** No config has set either of the two. */
  isDefault: boolean;
  /** Seconds between compactions. Infinite when there are none but those asked for. */
  interval: number;
  growth: number;
  deletes?: { hours: number; timeout: number };
  retract?: { timeout: number };
  /** How long the pipe's runs are kept, if not by the hub's setting. */
  runHours?: number;
}

function resolve(own: z.output<typeof compactionOptions>, defaults: CompactionDefaults): Compaction {
  const keepVersions = own.keep_versions ?? defaults.compaction_keep_versions;
  const threshold = own.time_threshold_hours ?? defaults.compaction_time_threshold_hours;
  const followsSink = own.sink ?? (own.automatic && defaults.default_compaction_type === 'sink');
  const sinkInterval = own.compaction_interval ?? defaults.compaction_interval ?? 0;
  const { ttl_deletes_hours: deleteHours, ttl_deletes_timeout_seconds: timeout } = own;
  return {
    keepVersions: keepVersions ?? DEFAULT_VERSIONS,
    hours: threshold ?? (keepVersions === undefined ? DEFAULT_HOURS : 0),
    isDefault: keepVersions === undefined && threshold === undefined,
    interval: followsSink ? sinkInterval : own.automatic ? DAY_SECONDS : Infinity,
    growth: own.growth_threshold ?? defaults.compaction_growth_threshold ?? 1,
    deletes: deleteHours === undefined ? undefined : { hours: deleteHours, timeout },
    retract: own.retract ? { timeout: own.retract_timeout_seconds } : undefined,
    runHours: own.time_threshold_hours_pump ?? defaults.compaction_time_threshold_hours_pump,
  };
}

/** Undefined when an option cannot be read, here or in the defaults. Nothing is removed on a guess. */
export function readCompaction(section: Section, defaults?: CompactionDefaults): Compaction | undefined {
  section.reportOtherKeys(Object.keys(compactionOptions.shape));
  const own = section.read(compactionOptions);
  if (!own || !defaults || section.lacksVariable) return undefined;
  const compaction = resolve(own, defaults);
  if (compaction.keepVersions > 0 || compaction.hours > 0) return compaction;
  section.report
    .at('keep_versions')
    .add(
      'error',
      'invalid-option',
      'With "keep_versions" 0 and no time threshold, every entity would be removed at once.',
      'Set "time_threshold_hours" above 0, or keep at least one version.',
    );
  return undefined;
}
