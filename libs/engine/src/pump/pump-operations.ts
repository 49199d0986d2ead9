import type { Catalog, Pipe } from '@tahini/config';
import { decodeString } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import type { Cursor } from '@tahini/sdk';
import {
  appendLogEntry,
  countQueuedSlices,
  endRuns,
  findDataset,
  findScopes,
  isPumpDisabled,
  lockPumpState,
  markFailures,
  markPumpsDisabled,
  type RunRequest,
  queueRun,
  replacePumpState,
  revokeLease,
  saveParkedPosition,
  savePumpState,
  type Transaction,
} from '@tahini/store';
import { offsetOf } from '../flow/flow';
import type { Hub } from '../hub';
import { breakerTripped } from '../sink/breaker';
import { checkSlice } from '../slices/slice';
import { announceRun } from './claim';
import { readPosition, writePosition } from './position';
import { entryOf } from './run-log';

export function refuseUnpumped({ id, role, pump, endpoint }: Pipe): void {
  if (role !== 'pump') {
    throw new Problem('no-pump', {
      problem: `The pipe "${id}" is a ${role}, so it has no pump.`,
      remedy: role === 'receiver' ? `Post entities to ${endpoint}.` : `Get its entities from ${endpoint}.`,
    });
  }
  if (pump.mode === 'off') {
    throw new Problem('pump-off', {
      problem: `The pump of "${id}" is off.`,
      remedy: 'Change its "mode" to start it.',
    });
  }
}

export function refuseOwned(catalog: Catalog, { id }: Pipe): void {
  const [owner] = catalog.ownersOf(id);
  if (!owner) return;
  throw new Problem('owned-by-runset', {
    kind: 'conflict',
    problem: `The pipe "${id}" runs only with the runset "${owner.id}".`,
    remedy: 'Run that, or take the pipe out of it.',
  });
}

export const resetDisabled = (pipeId: string): Problem =>
  new Problem('reset-disabled', {
    problem: `The pipe "${pipeId}" is protected from resets.`,
    remedy: 'Remove its "disable_set_last_seen".',
  });

const MAX_QUEUED_SLICES = 1000;

/** With `slices`, the run does those and nothing else. */
export type StartOptions = Pick<RunRequest, 'confirmsDeletes' | 'isRescan' | 'slices'>;

async function checkSlices(hub: Hub, pipe: Pipe, slices: NonNullable<StartOptions['slices']>): Promise<void> {
  for (const request of slices) checkSlice(pipe, request);
  if ((await countQueuedSlices(hub.store, pipe.id)) + slices.length <= MAX_QUEUED_SLICES) return;
  throw new Problem('too-many-slices', {
    kind: 'too-often',
    problem: `At most ${MAX_QUEUED_SLICES} slices can wait for the pipe "${pipe.id}".`,
    remedy: 'Ask again later, or run the whole pipe.',
  });
}

/** Queues a run, and gives its id. The caller wakes a worker. With no account, news of a change has started it. */
export async function startPump(
  hub: Hub,
  accountId: string | undefined,
  pipeId: string,
  options: StartOptions = {},
): Promise<number> {
  const catalog = await hub.catalog();
  const pipe = catalog.pipe(pipeId);
  refuseUnpumped(pipe);
  refuseOwned(catalog, pipe);
  const sink = pipe.target && (await findDataset(hub.store, pipe.target.id));
  if (sink?.isTripped) throw breakerTripped(sink);
  const isSliced = options.slices !== undefined;
  if (options.slices) {
    catalog.planOf(pipe);
    await checkSlices(hub, pipe, options.slices);
  }
  const id = await queueRun(hub.store, {
    ...options,
    isSliced,
    pipeId,
    trigger: accountId === undefined ? 'change' : 'manual',
    startedBy: accountId,
  });
  hub.events.announce('run', pipeId);
  return id;
}

/** Acts on the given failed entities, or on all, and gives how many. The caller starts the pump. */
export async function resolveFailures(
  hub: Hub,
  accountId: string,
  pipeId: string,
  state: 'retrying' | 'dismissed',
  keys?: readonly number[],
): Promise<number> {
  (await hub.catalog()).pipe(pipeId);
  const count = await markFailures(hub.store, pipeId, state, keys);
  const message = `${state === 'retrying' ? 'Asked for a retry of' : 'Dismissed'} ${count} failed ${count === 1 ? 'entity' : 'entities'}.`;
  await hub.log({ ...entryOf({ pipeId }, 'audit', message), accountId });
  return count;
}

/** With its lease revoked, the run can write nothing more, even before it has heard. */
export async function interrupt(
  tx: Transaction,
  accountId: string,
  pipeId: string,
  statuses: ('queued' | 'running')[],
  error: string,
): Promise<void> {
  await revokeLease(tx, pipeId);
  for (const run of await endRuns(tx, pipeId, statuses, { status: 'stopped', error, errorCode: 'stopped' })) {
    await appendLogEntry(tx, { ...entryOf(run, 'info', `Stopped: ${error}`), accountId });
  }
}

export async function stopPump(hub: Hub, accountId: string, pipeId: string): Promise<void> {
  (await hub.catalog()).pipe(pipeId);
  await hub.store.transaction((tx) =>
    interrupt(tx, accountId, pipeId, ['queued', 'running'], 'It was stopped by hand.'),
  );
  hub.events.announce('stop', pipeId);
  announceRun(hub, pipeId);
}

/** All or none. A disabled pump finishes its run, and can still be started by hand. */
export async function setPumpsDisabled(
  hub: Hub,
  accountId: string,
  pipeIds: readonly string[],
  isDisabled: boolean,
  comment?: string,
): Promise<void> {
  const catalog = await hub.catalog();
  for (const pipeId of pipeIds) catalog.pipe(pipeId);
  const message = `${isDisabled ? 'Disabled' : 'Enabled'} the pump${comment ? `: ${comment}` : '.'}`;
  await hub.store.transaction(async (tx) => {
    await markPumpsDisabled(tx, pipeIds, isDisabled);
    for (const pipeId of pipeIds)
      await appendLogEntry(tx, { ...entryOf({ pipeId }, 'audit', message), accountId });
  });
  for (const pipeId of pipeIds) hub.events.announce('pump', pipeId);
  hub.events.announce('log');
}

/** Without `lastSeen`, the next run reads everything, whichever values it has. */
export async function updateLastSeen(
  hub: Hub,
  accountId: string,
  pipeId: string,
  lastSeen?: string,
): Promise<void> {
  const pipe = (await hub.catalog()).pipe(pipeId);
  if (!pipe.allowsReset) throw resetDisabled(pipeId);
  const since = !lastSeen
    ? undefined
    : pipe.sourceDatasets.length === 0
      ? decodeString(lastSeen)
      : offsetOf(lastSeen);
  const message = since === undefined ? 'Reset the pump.' : `Set last seen to ${lastSeen}.`;
  const moved = (text: string | null): string => {
    const position = readPosition(text);
    const hasSent = since === undefined ? undefined : position.hasSent;
    return writePosition({ ...position, since: since ?? undefined, generation: undefined, hasSent });
  };
  await hub.store.transaction(async (tx) => {
    await savePumpState(tx, pipeId, {
      position: moved((await lockPumpState(tx, pipeId)).position),
      seen: null,
    });
    for (const scope of since === undefined ? await findScopes(tx, [pipeId]) : [])
      if (scope.isParked) await saveParkedPosition(tx, scope, moved(scope.position));
    await interrupt(tx, accountId, pipeId, ['running'], 'Its last seen was changed.');
    await appendLogEntry(tx, { ...entryOf({ pipeId }, 'audit', message), accountId });
  });
  hub.events.announce('stop', pipeId);
  announceRun(hub, pipeId);
}

/** What the source holds now is never read. */
export async function skipToEnd(hub: Hub, accountId: string, pipeId: string): Promise<void> {
  const input = (await hub.catalog()).pipe(pipeId).plan?.source.input;
  if (!input || input.combination) {
    throw new Problem('no-end', {
      problem: `The pipe "${pipeId}" does not read one dataset, so the end of its source is not known.`,
      remedy: 'Use "update-last-seen".',
    });
  }
  const dataset = await findDataset(hub.store, input.ids[0]!);
  await updateLastSeen(hub, accountId, pipeId, String((dataset?.nextOffset ?? 0) - 1));
}

/** Takes over where the pipe was in another hub. Nothing that it has tracked here holds after that. */
export async function importLastSeen(
  hub: Hub,
  accountId: string,
  pipeId: string,
  since?: Cursor,
): Promise<void> {
  const pipe = (await hub.catalog()).pipe(pipeId);
  if (!(await isPumpDisabled(hub.store, pipeId))) {
    throw new Problem('pump-enabled', {
      kind: 'conflict',
      problem: `The pump of "${pipeId}" is enabled.`,
      remedy: 'Disable it first.',
    });
  }
  const position = writePosition({ since: pipe.sourceDatasets.length === 0 ? since : offsetOf(since) });
  await hub.store.transaction(async (tx) => {
    await interrupt(tx, accountId, pipeId, ['queued', 'running'], 'Its last seen was changed.');
    await replacePumpState(tx, pipeId, position);
    await appendLogEntry(tx, {
      ...entryOf({ pipeId }, 'audit', `Imported the position ${position}.`),
      accountId,
    });
  });
  hub.events.announce('stop', pipeId);
  announceRun(hub, pipeId);
}
