import { setMaxListeners } from 'node:events';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { fulfilIndexRequests, Hub, type IndexOutcome, type IndexRequest, pipesRunFor } from '@tahini/engine';
import { onPipe, type Rights } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { Events, PumpQueue } from '@tahini/queue';
import type { Caller } from '@tahini/subgraph';

@Injectable()
export class IndexingService implements OnModuleDestroy {
  private readonly closing = new AbortController();

  constructor(
    private readonly hub: Hub,
    private readonly queue: PumpQueue,
    private readonly events: Events,
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  /** The work goes on if the caller hangs up. */
  async fulfil(caller: Caller, rights: Rights, request: IndexRequest): Promise<IndexOutcome> {
    const { hub, queue, events } = this;
    const catalog = await hub.catalog();
    const pipes = pipesRunFor(catalog, request.repository);
    if (pipes.length === 0) rights.require('run_pump_operation');
    for (const { id } of pipes) rights.require('run_pump_operation', onPipe(id));
    const dispatch = { hub, queue, events, signal: this.closing.signal, accountId: caller.id };
    return (await fulfilIndexRequests(dispatch, catalog, [request]))[0]!;
  }

  onModuleDestroy(): void {
    const problem = 'The service is shutting down. What it has queued still runs.';
    this.closing.abort(new Problem('shutdown', { kind: 'unavailable', problem, remedy: 'Ask again.' }));
  }
}
