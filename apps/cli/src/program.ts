import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import type { BackupOptions } from './commands/backup';
import type { CheckOptions } from './commands/check';
import type { DoctorOptions } from './commands/doctor';
import type { TestOptions } from './commands/test';
import type { ExportOptions } from './commands/export';
import type { NetworkOptions } from './commands/network';
import type { RestoreOptions } from './commands/restore';
import type { RunOptions } from './commands/run';
import type { SecretOptions } from './commands/secret';
import type { ServeOptions } from './commands/serve';
import type { StartOptions } from './commands/start';
import { addRemoteCommands } from './remote/commands';
import { repeated } from './repeated';

// Each action imports its own code, so a command pays only for what it uses.
export const tahini: Command = new Command('tahini')
  .description('An open, self-hosted data hub.')
  .version(process.env.TAHINI_VERSION!)
  .showHelpAfterError('Run "tahini --help" to see how to call it.')
  .exitOverride();

const dataDir = new Option('--data-dir <dir>', "the hub's data folder").default('.tahini');
const profile = new Option('--profile <name>', 'take variables from NAME-env.json (default: test)');
const whitelist = new Option('--whitelist <file>', 'load only the configs whose paths this file lists');
const port = new Option('--port <port>', 'the port to listen on').argParser(parsePort).default(9042);
const host = new Option('--host <host>', 'the address to listen on').default('127.0.0.1');
const services = ['gateway', 'auth', 'datasets', 'logs', 'pipes', 'schedules', 'systems', 'worker'];

tahini
  .command('start')
  .description('Run the whole hub in the foreground.')
  .argument('[project]', 'a folder of configs to load')
  .addOption(port)
  .addOption(host)
  .option('--example', 'load the example that comes with Tahini')
  .option('--developer-mode', "allow the calls of Sesam's client that wipe data")
  .addOption(dataDir)
  .addOption(profile)
  .action(
    async (project: string | undefined, options: StartOptions & { example?: boolean }, command: Command) => {
      if (options.example && project !== undefined)
        command.error('error: give a project or --example, not both');
      if (!options.example) refuseLoneProfile(project, command);
      const example = options.example
        ? fileURLToPath(new URL('../examples/harbour', import.meta.url))
        : undefined;
      return (await import('./commands/start')).start(project ?? example, options);
    },
  );

tahini
  .command('serve')
  .description('Run one service of a hub, on the servers that DATABASE_URL and REDIS_URL name.')
  .addArgument(new Argument('<service>').choices(services))
  .option(
    '--project <dir>',
    'load the plugins of this project; "tahini prepare" loads its configs',
    parseFolder,
  )
  .addOption(port)
  .addOption(host)
  .action(async (service: string, options: ServeOptions) =>
    (await import('./commands/serve')).serve(service, options),
  );

tahini
  .command('prepare')
  .description(
    'Migrate the database that DATABASE_URL names, for "tahini serve", and load a project into it.',
  )
  .argument('[project]', 'a folder of configs to load')
  .addOption(profile)
  .action(async (project: string | undefined, options: { profile?: string }, command: Command) => {
    refuseLoneProfile(project, command);
    return (await import('./commands/prepare')).prepare(project, options);
  });

tahini
  .command('run')
  .description("Run a project's pipes until none has work left.")
  .argument('<project>', 'a folder of configs')
  .option('--pipe <id>', 'run only this pipe; may be repeated', repeated)
  .option(
    '--rescan <id>',
    "read all of this pipe's source, which finds what is gone; may be repeated",
    repeated,
  )
  .addOption(new Option('--runset <id>', 'run this runset').conflicts(['pipe', 'rescan']))
  .option('--working-set <id>', 'with --runset: use this working set')
  .option('--dry-run', 'with --runset: print what the pushers would send, and send nothing')
  .addOption(
    new Option('--resume', 'with --runset: go on from the step where its last run failed').conflicts([
      'workingSet',
      'dryRun',
    ]),
  )
  .option('--confirm-deletes', 'let a full read delete most of a dataset')
  .addOption(dataDir)
  .addOption(profile)
  .action(async (project: string, options: RunOptions, command: Command) => {
    if (
      options.runset === undefined &&
      (options.workingSet !== undefined || options.dryRun || options.resume)
    )
      command.error('error: --working-set, --dry-run and --resume need --runset');
    return (await import('./commands/run')).run(project, options);
  });

tahini
  .command('init')
  .description("Make a small project with a test, and the config format's JSON Schema for editors.")
  .argument('[folder]', 'where to make it', '.')
  .option('--editor', 'write only the schemas, as for a project that exists')
  .action(async (folder: string, options: { editor?: boolean }) =>
    (await import('./commands/init')).init(folder, options),
  );

tahini
  .command('test')
  .description('Run a project in a throwaway hub, and compare its outputs with expected/.')
  .argument('<project>', 'a folder of configs')
  .option('--update', 'make the outputs the expected ones')
  .option('--watch', 'stay, and test again what an edit affects')
  .option('--junit <file>', 'also write a JUnit report')
  .option('--pipe <id>', 'test only this pipe; may be repeated', repeated)
  .option('--secrets <file>', 'a JSON object of the secrets that rules use')
  .option('--postgres <url>', 'make the throwaway database on this server, not on a private one')
  .addOption(profile)
  .addOption(whitelist)
  .action(async (project: string, options: TestOptions) =>
    (await import('./commands/test')).test(project, options),
  );

tahini
  .command('check')
  .description('Report what is wrong, unsupported or different in a project, without running it.')
  .argument('<project>', 'a folder of configs')
  .option('--json', 'print the findings as a JSON array')
  .option('--strict', 'fail on what is unsupported too')
  .option('--data-dir <dir>', 'leave out the secrets that the hub in this folder has')
  .addOption(profile)
  .addOption(whitelist)
  .action(async (project: string, options: CheckOptions) =>
    (await import('./commands/check')).check(project, options),
  );

tahini
  .command('export')
  .description("Print a dataset's live entities as JSON Lines.")
  .argument('<dataset>')
  .option('--history', 'include earlier versions')
  .option('--deleted', 'include versions that are marked deleted')
  .option('--at <time>', 'the dataset as it was then, such as 2027-01-31T12:00:00Z')
  .addOption(dataDir)
  .action(async (dataset: string, options: ExportOptions) =>
    (await import('./commands/export')).exportDataset(dataset, options),
  );

tahini
  .command('secret')
  .description('Store a secret, whose value comes on standard input.')
  .argument('<name>')
  .option('--system <id>', 'for this system alone')
  .addOption(dataDir)
  .action(async (name: string, options: SecretOptions) =>
    (await import('./commands/secret')).setSecret(name, options),
  );

tahini
  .command('token')
  .description("Print an administrator's token for the hub in a data folder.")
  .addOption(dataDir)
  .option('--days <days>', 'how long it lasts', parseDays, 90)
  .action(async (options: { dataDir: string; days: number }) =>
    (await import('./commands/token')).printToken(options),
  );

tahini
  .command('recover')
  .description("Make an address an administrator's, and print a link for choosing its password.")
  .argument('<email>')
  .addOption(dataDir)
  .action(async (email: string, options: { dataDir: string }) =>
    (await import('./commands/recover')).recover(email, options),
  );

tahini
  .command('doctor')
  .description('Check servers, versions, disk, key and migrations, and say what to do. It changes nothing.')
  .option('--json', 'print the findings as a JSON array')
  .addOption(dataDir)
  .action(async (options: DoctorOptions) => (await import('./commands/doctor')).doctor(options));

tahini
  .command('backup')
  .description('Save the whole hub at one moment. It may be running.')
  .argument('<file>', 'where to save it, or - for standard output')
  .option('--without-key', "leave the hub's key out")
  .addOption(dataDir)
  .action(async (file: string, options: BackupOptions) =>
    (await import('./commands/backup')).backup(file, options),
  );

tahini
  .command('restore')
  .description('Bring a backup back into an empty hub that is not running.')
  .argument('<file>', 'the backup, or - for standard input')
  .option('--trial', 'make a copy to try beside the original, in which nothing starts by itself')
  .option('--keep-id', "keep the hub's id, and so its containers; only if the original is gone")
  .option('--without-key', 'restore even if no key opens the secrets')
  .addOption(dataDir)
  .action(async (file: string, options: RestoreOptions) =>
    (await import('./commands/restore')).restore(file, options),
  );

tahini
  .command('rotate-key')
  .description("Replace the hub's key, and seal the secrets anew. Stop the hub first.")
  .addOption(dataDir)
  .action(async (options: { dataDir: string }) =>
    (await import('./commands/rotate-key')).rotateHubKey(options),
  );

tahini
  .command('network')
  .description("Print the hub's network settings.")
  .option('--clear-callers', 'empty the allow list for callers, so that everyone can reach the hub again')
  .addOption(dataDir)
  .action(async (options: NetworkOptions) => (await import('./commands/network')).network(options));

tahini
  .command('audit')
  .description('Print who changed what, when and from where, as JSON Lines.')
  .addOption(dataDir)
  .action(async (options: { dataDir: string }) => (await import('./commands/audit')).printAudit(options));

tahini
  .command('transform')
  .description("Apply a pipe's or a transform's DTL to JSON, and write JSON Lines.")
  .argument('<config>', 'a file with a pipe or a transform')
  .argument('[file]', 'JSON Lines, an array or one object (default: standard input)')
  .option(
    '--dataset <id=file>',
    'the entities of a dataset that the rules join; repeat it for more',
    addDataset,
  )
  .action(async (config: string, file: string | undefined, options: { dataset?: Map<string, string> }) =>
    (await import('./commands/transform')).transform(config, file, options.dataset),
  );

tahini
  .command('eval')
  .description(
    'Evaluate DTL: a JSON request on each line of standard input, an answer on each line of output.',
  )
  .addHelpText(
    'after',
    `\nExample:\n  echo '{"expr": ["upper", "_S.name"], "source": {"name": "ada"}}' | tahini eval`,
  )
  .option('--project <folder>', "use the functions of this project's plugins", parseFolder)
  .action(async (options: { project?: string }) =>
    (await import('./commands/eval')).evaluateLines(options.project),
  );

const plugin = tahini.command('plugin').description('Make a plugin, or list those that are installed.');

plugin
  .command('new')
  .description('Write a working plugin, with a source, a long-running node and a test.')
  .argument('<folder>', 'where to make it; its name is the id')
  .action(async (folder: string) => (await import('./commands/plugin-new')).newPlugin(folder));

plugin
  .command('list')
  .description('Load the plugins that come with Tahini and those that TAHINI_PLUGINS names, and list them.')
  .argument('[project]', "also those in this project's plugins/")
  .option('--json', 'print them as a JSON array')
  .action(async (project: string | undefined, options: { json?: boolean }) =>
    (await import('./commands/plugin-list')).listPlugins(project, options),
  );

addRemoteCommands(tahini, dataDir, profile);

function refuseLoneProfile(project: string | undefined, command: Command): void {
  if (project === undefined && command.getOptionValue('profile') !== undefined)
    command.error('error: --profile needs a project');
}

function parseFolder(text: string): string {
  if (statSync(text, { throwIfNoEntry: false })?.isDirectory()) return text;
  throw new InvalidArgumentError('There is no such folder.');
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}

function addDataset(text: string, datasets = new Map<string, string>()): Map<string, string> {
  const [, id, file] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!id || !file) throw new InvalidArgumentError('Write it as ID=FILE.');
  if (datasets.has(id)) throw new InvalidArgumentError('That dataset is given twice.');
  return datasets.set(id, file);
}

function parseDays(text: string): number {
  const days = Number(text);
  if (days > 0 && days <= 3650) return days;
  throw new InvalidArgumentError('Give a number above 0 and up to 3650.');
}
