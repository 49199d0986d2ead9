import type { Catalog, Component, Pipe } from '@tahini/config';
import { Problem } from '@tahini/problem';
import type { ManagedIndex, OutsideSinkDefinition, SinkContext } from '@tahini/sdk';
import {
  type Lease,
  lockPumpState,
  queueRun,
  releaseLease,
  renewLease,
  stampOf,
  takeLease,
} from '@tahini/store';
import { Credentials } from '../flow/credentials';
import { Parts } from '../flow/parts';
import type { Hub } from '../hub';
import { announceRun } from '../pump/claim';
import { readPosition } from '../pump/position';
import { interrupt } from '../pump/pump-operations';
import type { PumpRun } from '../pump/pump-run';
import { entryOf } from '../pump/run-log';

const RENEW_MS = 2000;

export function indexNameOf({ plan }: Pipe): string | undefined {
  return plan?.sink.definition.kind === 'outside'
    ? plan.sink.definition.indexName?.(plan.sink.options)
    : undefined;
}

function sharesIndex(catalog: Catalog, pipe: Pipe): boolean {
  const name = indexNameOf(pipe);
  const isOther = (other: Pipe): boolean =>
    other.id !== pipe.id && other.sinkSystemId === pipe.sinkSystemId && indexNameOf(other) === name;
  return name !== undefined && [...catalog.pipes.values()].some(isOther);
}

/** What a sink is told in every run and push. */
export const sinkContextOf = ({
  hub,
  catalog,
  pipe,
  lease,
}: Pick<PumpRun, 'hub' | 'catalog' | 'pipe'> & { lease?: Lease }): Pick<
  SinkContext,
  'stamp' | 'sharesIndex'
> => ({
  stamp: () => stampOf(hub.store, lease),
  sharesIndex: sharesIndex(catalog, pipe),
});

/** Connects to the search index of a pipe's sink, outside any run. */
export async function withIndex<Result>(
  hub: Hub,
  pipeId: string,
  signal: AbortSignal,
  work: (index: ManagedIndex) => Promise<Result>,
): Promise<Result> {
  const catalog = await hub.catalog();
  const pipe = catalog.pipe(pipeId);
  const sink = catalog.planOf(pipe).sink as Component<OutsideSinkDefinition>;
  if (indexNameOf(pipe) === undefined || !sink.definition.manageIndex)
    throw new Problem('no-index', { problem: `The sink of "${pipeId}" names no search index.` });
  const credentials = new Credentials(hub);
  const { options, context } = await new Parts(credentials, catalog, pipe, { signal }).open(sink);
  try {
    return await work(sink.definition.manageIndex(options, context));
  } catch (error) {
    throw credentials.explain(error);
  } finally {
    await context.system?.close();
  }
}

/** A run knows which indexes to write from its start, so one that is going on is stopped, and queued again. */
async function takePump(hub: Hub, accountId: string, pipeId: string): Promise<Lease> {
  const isOwned = (await hub.catalog()).ownersOf(pipeId).length > 0;
  const lease = await hub.store.transaction(async (tx) => {
    const free = await takeLease(tx, pipeId);
    if (free) return free;
    await interrupt(tx, accountId, pipeId, ['running'], 'Its index was changed.');
    if (!isOwned) await queueRun(tx, { pipeId, trigger: 'recovery' });
    return (await takeLease(tx, pipeId))!;
  });
  hub.events.announce('stop', pipeId);
  return lease;
}

async function refuseUnfilled(hub: Hub, pipeId: string, index: ManagedIndex): Promise<void> {
  const { position } = await hub.store.transaction((tx) => lockPumpState(tx, pipeId));
  if (readPosition(position).refill?.heldBecause !== undefined) return;
  if (!(await index.list()).some(({ role }) => role === 'next')) return;
  throw new Problem('index-not-filled', {
    kind: 'conflict',
    problem: 'The new index is still being filled.',
    remedy: 'It is switched to by itself when it is whole.',
  });
}

export function changeIndex(
  hub: Hub,
  accountId: string,
  pipeId: string,
  change: 'switchOver' | 'rollBack' | 'dropSpare',
): Promise<void> {
  const lost = new AbortController();
  return withIndex(hub, pipeId, lost.signal, async (index) => {
    if (change === 'switchOver') await refuseUnfilled(hub, pipeId, index);
    const lease = await takePump(hub, accountId, pipeId);
    const renew = (): void => void renewLease(hub.store, lease).catch((error: unknown) => lost.abort(error));
    const timer = setInterval(renew, RENEW_MS);
    try {
      await hub.log({ ...entryOf({ pipeId }, 'audit', await index[change]()), accountId });
    } finally {
      clearInterval(timer);
      await hub.store.transaction((tx) => releaseLease(tx, lease, false));
      announceRun(hub, pipeId);
    }
  });
}
