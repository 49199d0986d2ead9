import { Injectable } from '@nestjs/common';
import { parseJson } from '@tahini/config';
import {
  Hub,
  importLastSeen,
  refuseOwned,
  refuseUnpumped,
  resolveFailures,
  type StartOptions,
  setPumpsDisabled,
  skipToEnd,
  startPump,
  stopPump,
  updateLastSeen,
} from '@tahini/engine';
import { decode } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import { PumpQueue } from '@tahini/queue';
import { findDataset, isPumpDisabled } from '@tahini/store';
import type { Caller } from '@tahini/subgraph';
import { RunRepository } from './run.repository';
import type { Run } from './run.type';

@Injectable()
export class PumpService {
  constructor(
    private readonly hub: Hub,
    private readonly queue: PumpQueue,
    private readonly runs: RunRepository,
  ) {}

  async start(caller: Caller, pipeId: string, options?: StartOptions): Promise<Run> {
    const id = await startPump(this.hub, caller.id, pipeId, options);
    this.queue.wake(pipeId);
    return (await this.runs.byIds([id])).get(String(id))!;
  }

  startSlice(
    caller: Caller,
    pipeId: string,
    values: readonly { key: string; value: string }[],
    { removes, confirmsDeletes }: { removes?: boolean; confirmsDeletes?: boolean } = {},
  ): Promise<Run> {
    const slice = Object.fromEntries(values.map(({ key, value }) => [key, value]));
    if (Object.keys(slice).length < values.length)
      throw new Problem('invalid-slice', {
        problem: 'A slice has one value for a key.',
        remedy: 'Ask for each slice by itself.',
      });
    return this.start(caller, pipeId, { slices: [{ slice, removes }], confirmsDeletes });
  }

  async restart(caller: Caller, pipeId: string): Promise<Run> {
    const catalog = await this.hub.catalog();
    refuseUnpumped(catalog.pipe(pipeId));
    refuseOwned(catalog, catalog.pipe(pipeId));
    await this.updateLastSeen(caller, pipeId);
    return this.start(caller, pipeId);
  }

  /** The pump starts, to try them again or to go on without them. A dismissal wakes no pump that is held. */
  async resolveFailures(
    caller: Caller,
    pipeId: string,
    state: 'retrying' | 'dismissed',
    keys?: readonly number[],
  ): Promise<number> {
    const count = await resolveFailures(this.hub, caller.id, pipeId, state, keys);
    if ((await this.hub.catalog()).ownersOf(pipeId).length > 0) return count;
    if (count > 0 && (state === 'retrying' || !(await this.isHeld(pipeId)))) await this.start(caller, pipeId);
    return count;
  }

  private async isHeld(pipeId: string): Promise<boolean> {
    const { store } = this.hub;
    const { pump, target } = (await this.hub.catalog()).pipe(pipeId);
    const sink = target && (await findDataset(store, target.id));
    return pump.mode === 'off' || sink?.isTripped === true || isPumpDisabled(store, pipeId);
  }

  stop(caller: Caller, pipeId: string): Promise<void> {
    return stopPump(this.hub, caller.id, pipeId);
  }

  setDisabled(
    caller: Caller,
    pipeIds: readonly string[],
    isDisabled: boolean,
    comment?: string,
  ): Promise<void> {
    return setPumpsDisabled(this.hub, caller.id, pipeIds, isDisabled, comment);
  }

  skipToEnd(caller: Caller, pipeId: string): Promise<void> {
    return skipToEnd(this.hub, caller.id, pipeId);
  }

  /** Takes JSON, which keeps a number apart from text. */
  importLastSeen(caller: Caller, pipeId: string, json = 'null'): Promise<void> {
    parseJson({ file: 'last-seen', text: json });
    return importLastSeen(this.hub, caller.id, pipeId, decode(json) ?? undefined);
  }

  updateLastSeen(caller: Caller, pipeId: string, lastSeen?: string): Promise<void> {
    return updateLastSeen(this.hub, caller.id, pipeId, lastSeen);
  }
}
