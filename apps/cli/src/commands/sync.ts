import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isProject, keyOf, profileFile, type Project, readProject } from '@tahini/config';
import { Problem } from '@tahini/problem';
import { counted, say } from '../messages';
import { connect, type NodeOptions } from '../remote/connect';
import { writeHubConfigs } from '../remote/hub-configs';
import type { ServiceApi } from '../remote/service-api';
import { describeDifferences, type Difference, patchOf } from '../sync/differences';
import { openSync } from '../sync/sync';
import { writeProject } from '../sync/write-project';

export interface SyncOptions extends NodeOptions {
  profile?: string;
  force?: boolean;
  diff?: boolean;
  exitCode?: boolean;
}

const IN_STEP = 'The folder and the hub are the same.';

async function refuseLoss(
  api: ServiceApi,
  lost: readonly Difference[],
  problem: string,
  remedy: string,
): Promise<void> {
  if (lost.length === 0) return;
  const lines = (await describeDifferences(api, lost)).map((line) => `  ${line}\n`).join('');
  throw new Problem('newer-edit', { kind: 'conflict', problem: `${problem}\n${lines}${remedy}` });
}

export async function upload(path: string, options: SyncOptions): Promise<void> {
  const project = await readProject(path, options.profile);
  const api = await connect(options);
  const sync = await openSync(api, project, options);
  const { hub, differences } = sync;
  await refuseLoss(
    api,
    options.force ? [] : differences.filter(({ side }) => side === 'hub' || side === 'both'),
    'Nothing was uploaded, since the hub has newer edits:',
    'Run "tahini download" to get them, or add --force to replace them.',
  );
  if (differences.length > 0) {
    // What differs only in its line ends is sent as the hub has it, so that it makes no revision.
    const [changed, texts] = [
      new Set(differences.map(keyOf)),
      new Map(hub.documents.map((each) => [keyOf(each), each.text])),
    ];
    const own = project.documents.map((each) =>
      changed.has(keyOf(each)) ? each : { ...each, text: texts.get(keyOf(each))! },
    );
    const variables = sync.hasVariables ? project.variables : undefined;
    await writeHubConfigs(api, { documents: [...own, ...sync.others], variables, etag: hub.etag });
  }
  await sync.remember('folder');
  for (const { kind, id, inFolder, inHub } of differences)
    console.log(`${!inFolder ? 'deleted' : inHub ? 'changed' : 'created'} ${kind} "${id}"`);
  say(differences.length > 0 ? `Uploaded ${counted(differences.length, 'change')} to ${api.url}.` : IN_STEP);
}

async function readOrBegin(path: string, profile: string | undefined): Promise<Project> {
  if (!isProject(path)) await mkdir(join(path, 'pipes'), { recursive: true });
  const hasProfile = existsSync(join(path, profileFile(profile)));
  return hasProfile || profile === undefined
    ? readProject(path, profile)
    : { ...(await readProject(path)), variables: new Map() };
}

export async function download(path: string, options: SyncOptions): Promise<void> {
  const api = await connect(options);
  const project = await readOrBegin(path, options.profile);
  const sync = await openSync(api, project, options, project.documents.length === 0);
  const { differences } = sync;
  await refuseLoss(
    api,
    options.force ? [] : differences.filter(({ side, inFolder }) => side === 'both' && inFolder),
    'Nothing was downloaded, since these would lose an edit in the folder:',
    'See them with "tahini status --diff". Add --force to take the hub\'s.',
  );
  const isTaken = ({ side, inFolder }: Difference): boolean =>
    options.force || side !== 'folder' || !inFolder;
  const [taken, kept] = [differences.filter(isTaken), differences.filter((each) => !isTaken(each))];
  await writeProject(project, options.profile, taken);
  await sync.remember('hub');
  for (const { kind, id, inFolder, inHub } of taken)
    console.log(`${!inHub ? 'deleted' : inFolder ? 'changed' : 'created'} ${kind} "${id}"`);
  for (const line of await describeDifferences(api, kept)) say(`Kept the ${line}.`);
  say(differences.length > 0 ? `Downloaded ${counted(taken.length, 'change')} from ${api.url}.` : IN_STEP);
}

export async function status(path: string, options: SyncOptions): Promise<void> {
  const project = await readProject(path, options.profile);
  const api = await connect(options);
  const { differences } = await openSync(api, project, options);
  for (const [at, line] of (await describeDifferences(api, differences)).entries()) {
    console.log(line);
    if (options.diff) console.log(patchOf(differences[at]!));
  }
  if (differences.length === 0) say(IN_STEP);
  else if (options.exitCode) process.exitCode = 1;
}
