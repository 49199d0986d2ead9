import { InvalidArgumentError } from 'commander';
import pLimit from 'p-limit';
import { isObstacle } from '@tahini/config';
import { encode } from '@tahini/entity';
import { describe, didYouMean, messageOf, Problem } from '@tahini/problem';
import { say } from '../messages';
import { copyConfigs } from '../moving/copy-configs';
import { copyDataset, type Outcome } from '../moving/copy-dataset';
import { listDatasets } from '../moving/datasets';
import { handoverOf, type NodePump } from '../moving/handover';
import { missingSecrets } from '../moving/missing-secrets';
import { startProgress } from '../progress';
import { connect, connectTo, type NodeOptions } from '../remote/connect';
import { operatePumps } from '../remote/operate-pumps';
import { askAboutEach, path, type ServiceApi } from '../remote/service-api';

export interface MigrateOptions extends NodeOptions {
  from: string;
  fromJwt?: string;
  skip?: string[];
  replace?: boolean;
}

const DATASETS_AT_A_TIME = 3;

const NOT_COPIED = {
  'moved-on': 'left as it is, since this hub has written to it after it was copied',
  other: 'not copied, since this hub has another by that name',
  gone: 'not copied, since the node no longer has it',
};

function report(heading: string, lines: readonly string[]): void {
  if (lines.length > 0) console.log(`\n${heading}\n${lines.map((line) => `  ${line}`).join('\n')}`);
}

/** A misspelt one would let the dataset through. */
async function refuseUnknownSkips(node: ServiceApi, skip: readonly string[] = []): Promise<void> {
  if (skip.length === 0) return;
  const datasets = await listDatasets(node);
  const unknown = skip.find((id) => !datasets.has(id));
  if (unknown === undefined) return;
  throw new Problem('unknown-dataset', {
    problem: `--skip names "${unknown}", which is not among the datasets to copy.`,
    remedy: didYouMean(unknown, datasets.keys()),
  });
}

async function copyDatasets(
  node: ServiceApi,
  hub: ServiceApi,
  { skip = [], replace = false }: MigrateOptions,
): Promise<Map<string, Outcome>> {
  const ids = [...(await listDatasets(node)).keys()].filter((id) => !skip.includes(id));
  const ownIds = new Set((await listDatasets(hub)).keys());
  const [outcomes, failures, progress] = [new Map<string, Outcome>(), [] as string[], startProgress()];
  const onProgress = (id: string, share: number): void =>
    progress.update(
      `${outcomes.size} of ${ids.length} datasets. ${id}: ${Math.floor(100 * Math.min(share, 1))}%`,
    );
  const limit = pLimit(DATASETS_AT_A_TIME);
  let isCutOff = false;
  const copy = async (id: string): Promise<void> => {
    if (isCutOff) return;
    try {
      const outcome = await copyDataset(id, { node, hub, replaces: replace, ownIds, onProgress });
      outcomes.set(id, outcome);
      progress.clear();
      console.log(
        `${id}: ${outcome.state === 'copied' ? `copied ${outcome.versions.toLocaleString('en')} versions` : NOT_COPIED[outcome.state]}`,
      );
    } catch (error) {
      isCutOff ||= error instanceof Problem && error.code === 'unreachable';
      failures.push(`The dataset "${id}" could not be copied. ${messageOf(error)}`);
    }
  };
  await Promise.all(ids.map((id) => limit(copy, id)));
  progress.clear();
  if (failures.length === 0) return outcomes;
  throw new Problem('migration-interrupted', {
    problem: `${failures.join('\n')}\nThe pumps stay disabled.`,
    remedy: 'Run the command again to go on from here. --skip leaves a dataset out.',
  });
}

export async function migrate(options: MigrateOptions): Promise<void> {
  const node = connectTo(options.from, options.fromJwt, '--from-jwt or TAHINI_FROM_JWT');
  const hub = await connect(options);
  if ((await hub.requireHubId()) === (await node.hubId()))
    throw new InvalidArgumentError('--from and --node name the same hub.');
  await refuseUnknownSkips(node, options.skip);
  const operate = (id: string, operation: string, fields: object): Promise<void> =>
    hub.operate(path`pipes/${id}/pump`, { operation, ...fields });

  // Read before the data, so that no offset is past what the copies hold.
  const pumps = new Map(
    (await node.json<{ _id: string; runtime?: NodePump }[]>('pipes')).map(({ _id, runtime }) => [
      _id,
      runtime,
    ]),
  );
  const { catalog, pipeIds, editedIds, addedIds, notes } = await copyConfigs(node, hub);
  const pipes = pipeIds.map((id) => catalog.pipe(id));
  say(`The hub has the node's ${pipeIds.length} pipes. Copying its datasets.`);
  const earlierIds = pipeIds.filter((id) => !addedIds.has(id));
  await askAboutEach(earlierIds, (id) => operate(id, 'disable', { comment: 'It is being migrated.' }));
  await operatePumps(hub, 'STOP', earlierIds);

  const copies = await copyDatasets(node, hub, options);
  const handovers = pipes.map((pipe) => ({
    pipe,
    ...handoverOf(pipe, pumps.get(pipe.id) ?? {}, editedIds.has(pipe.id), copies),
  }));
  await askAboutEach(handovers, async ({ pipe, lastSeen }) => {
    if (lastSeen !== undefined) await operate(pipe.id, 'import-last-seen', { 'last-seen': encode(lastSeen) });
  });
  await operatePumps(
    hub,
    'ENABLE',
    handovers.flatMap(({ pipe, heldBecause }) => (heldBecause ? [] : pipe.id)),
  );

  const held = handovers.filter(({ heldBecause }) => heldBecause);
  const obstacles = catalog.contents.documents.flatMap((document) =>
    catalog.findingsOf(document).filter(isObstacle),
  );
  report('Configs:', notes);
  report('These keep a config from running:', obstacles.map(describe));
  report(
    'Left disabled:',
    held.map(({ pipe, heldBecause, remark }) => `${pipe.id}: ${heldBecause}. ${remark ?? ''}`.trim()),
  );
  report('Secrets to set, with each value on standard input:', await missingSecrets(node, hub, catalog));
  if ([...copies.values()].some(({ state }) => state === 'other')) {
    say("Some datasets were not copied. Add --replace to delete this hub's and copy the node's.");
    process.exitCode = 1;
  }
}
