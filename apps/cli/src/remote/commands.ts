import { type Command, InvalidArgumentError, Option } from 'commander';
import type { CompareOptions } from '../commands/compare';
import type { LogsOptions } from '../commands/logs';
import type { MigrateOptions } from '../commands/migrate';
import type { SyncOptions } from '../commands/sync';
import { repeated } from '../repeated';

function parseCount(text: string): number {
  if (/^\d{1,6}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

function parseTime(text: string): string {
  const [, amount, unit] = /^(\d{1,5})([smhd])$/.exec(text) ?? [];
  const time = unit ? Date.now() - Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS] : Date.parse(text);
  if (unit || (/^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(time))) return new Date(time).toISOString();
  throw new InvalidArgumentError(
    'Give a time such as 2027-01-31T12:00:00Z, or an age such as 15m, 2h or 7d.',
  );
}

/** The commands that work through a running hub's API. */
export function addRemoteCommands(tahini: Command, dataDir: Option, profile: Option): void {
  const command = (name: string, description: string): Command =>
    tahini
      .command(name)
      .description(description)
      .addOption(
        new Option('--node <url>', "the hub's address").env('TAHINI_NODE').default('http://127.0.0.1:9042'),
      )
      .addOption(
        new Option('--jwt <token>', 'a token for it; on this machine, its data folder will do').env(
          'TAHINI_JWT',
        ),
      )
      .addOption(dataDir);
  const sync = (name: 'upload' | 'download' | 'status', description: string): Command =>
    command(name, description)
      .argument('<project>', 'a folder of configs')
      .addOption(profile)
      .action(async (project: string, options: SyncOptions) =>
        (await import('../commands/sync'))[name](project, options),
      );

  sync('upload', "Make a hub's configs and variables those of a project.").option(
    '--force',
    'replace newer edits in the hub',
  );
  sync('download', "Bring a hub's configs and variables into a project.").option(
    '--force',
    'replace edits in the folder',
  );
  sync('status', 'Show how a project and a hub differ.')
    .option('--diff', 'show the lines that differ')
    .option('--exit-code', 'exit with 1 if they differ');

  command('logs', "Print a hub's log.")
    .option('-f, --follow', 'stay, and print entries as they are written')
    .option(
      '--last <count>',
      'begin with the newest so many (default: 1000, or all with --since)',
      parseCount,
    )
    .option('--kind <kinds>', 'any of audit, info, debug and error, with commas between')
    .option('--change <change>', 'upsert or delete')
    .option('--path <path>', 'entries at this path or under it, such as pipes/docks')
    .option('--run <id>', 'entries of this run')
    .option('--since <time>', 'from this time on, or this long ago, such as 15m', parseTime)
    .option('--until <time>', 'before this time', parseTime)
    .option('--text <text>', 'entries with this text, in any case')
    .option('--exclude <regex>', 'hide entries that match')
    .option('--include <regex>', 'bring back hidden entries that match')
    .option('--json', 'print JSON Lines')
    .action(async (options: LogsOptions) => (await import('../commands/logs')).logs(options));

  command('migrate', 'Copy configs, variables, datasets and offsets from a Sesam node or another hub.')
    .requiredOption('--from <url>', 'the node to copy from; it is only read')
    .addOption(new Option('--from-jwt <token>', 'a token for that node').env('TAHINI_FROM_JWT'))
    .option('--skip <dataset>', 'leave this dataset out; may be repeated', repeated)
    .option('--replace', 'delete datasets that this hub has written to, and copy them again')
    .action(async (options: MigrateOptions) => (await import('../commands/migrate')).migrate(options));

  command('compare', 'Show, dataset by dataset, where two hubs differ.')
    .requiredOption('--with <url>', 'the other hub, or a Sesam node')
    .addOption(new Option('--with-jwt <token>', 'a token for the other').env('TAHINI_WITH_JWT'))
    .option('--dataset <id>', 'only this dataset; may be repeated', repeated)
    .option('--ignore <field>', 'leave out fields with this name or pattern; may be repeated', repeated)
    .option('--show <count>', 'how many entities to show of each kind of difference', parseCount, 5)
    .action(async (options: CompareOptions) => (await import('../commands/compare')).compare(options));
}
