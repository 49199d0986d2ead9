import { cronExpression, timeZone, z } from '@tahini/sdk';
import { ID_RULE, isValidId } from './config-document';
import type { Section } from './section';

const TEN_YEARS = 315_576_000;
const A_DAY = 86_400;

const count = (fallback: number): z.ZodDefault<z.ZodInt> => z.int().min(0).default(fallback);
const delay = z.number().min(0).max(A_DAY).default(0);

export const pumpOptions = z.object({
  mode: z.enum(['scheduled', 'manual', 'off']).default('scheduled'),
  schedule_interval: z
    .number()
    .positive()
    .max(TEN_YEARS)
    .optional()
    .describe('Give the seconds between runs.'),
  cron_expression: cronExpression,
  time_zone: timeZone,
  run_at_startup: z.boolean().default(false),
  run_at_startup_if_not_populated: z.boolean().default(false),

  rescan_run_count: z.int().min(1).optional(),
  rescan_cron_expression: cronExpression,
  partial_rescan_run_count: z.int().min(1).optional(),
  partial_rescan_delta: z.int().min(1).optional(),

  max_read_retries: count(0),
  read_retry_delay: delay,
  batch_retries: count(3),
  write_retry_delay: delay,
  fallback_to_single_entities_on_batch_fail: z.boolean().default(true),
  max_write_errors_in_retry_dataset: count(0),
  max_consecutive_write_errors: count(1),
  max_retries_per_entity: count(5),
  use_dead_letter_dataset: z.boolean().default(false),
  dead_letter_dataset: z
    .string()
    .refine(isValidId, 'This cannot name a dataset.')
    .optional()
    .describe(ID_RULE),
  track_dead_letters: z.boolean().default(false),
});

export type PumpOptions = z.output<typeof pumpOptions>;

/** A pump that cannot be read whole runs only by hand, since its schedule may not be known. */
const unscheduled = (options: PumpOptions): PumpOptions =>
  options.mode === 'off' ? options : { ...options, mode: 'manual' };

export function readPump(section: Section, pipeId: string): PumpOptions {
  section.reportOtherKeys(Object.keys(pumpOptions.shape));
  const options = section.read(pumpOptions) ?? unscheduled(section.salvage(pumpOptions));
  if (options.partial_rescan_run_count !== undefined && options.partial_rescan_delta === undefined) {
    const problem = '"partial_rescan_run_count" is not used without "partial_rescan_delta".';
    section.report
      .at('partial_rescan_run_count')
      .add('warning', 'unused-option', problem, 'Say how far to go back.');
  }
  if (options.use_dead_letter_dataset) options.dead_letter_dataset ??= `system:dead-letter:${pipeId}`;
  return options;
}
