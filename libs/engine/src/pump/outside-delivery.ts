import { Readable } from 'node:stream';
import { type Entity, parsed } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import { retryUnavailable } from '../back-off';
import { flattened } from '../flattened';
import type { ReadRequest } from '../flow/flow';
import type { Batch } from '../flow/transform-chain';
import type { Alongside } from '../sink/dataset-writer';
import { isWanted, type OutsideSink } from '../sink/outside-sink';
import type { PageReading } from '../sources/source-log';
import { Delivery, type OnPassed } from './delivery';
import type { Failures } from './failures';
import type { Position } from './position';
import type { PumpRun } from './pump-run';

/** After a crash, about this much of the sending is done again. */
const CHECKPOINT_MS = 200;

const GATHERED_PAGES = 20;
const GATHERED_BYTES = 8 * 2 ** 20;
const NONE: Entity[] = [];

async function* gathered(
  read: (onPage: PageReading['onPage']) => AsyncIterable<Entity[]>,
): AsyncGenerator<Entity[]> {
  const held: Entity[][] = [];
  let bytes = 0;
  for await (const page of read((versions) => versions.forEach(({ body }) => (bytes += body.length)))) {
    if (held.push(page) < GATHERED_PAGES && bytes < GATHERED_BYTES) continue;
    bytes = 0;
    yield flattened(held.splice(0));
  }
  if (held.length > 0) yield flattened(held);
}

/** The position is stored after what it covers was sent, so the system gets each change at least once. */
export class OutsideDelivery extends Delivery {
  hasSetAside = false;
  private checkpointAt = performance.now() + CHECKPOINT_MS;
  /** What to store in place of the position, while what has been sent does not count yet. */
  private unsettled?: Position;
  /** After one has failed, another would store the position without the failures and lookups before it. */
  private lastCommit: Promise<void> = Promise.resolve();

  constructor(
    run: PumpRun,
    failures: Failures,
    position: Position,
    private readonly sink: OutsideSink,
  ) {
    super(run, failures, position);
    // Until a first run has reached its sink, the next must be a first run too, or a table would never be emptied.
    if (sink.isAllOrNothing || sink.isFirst) this.unsettled = position;
  }

  override get reading(): PageReading {
    return { leavesUnparsed: this.sink.takesUnparsed };
  }

  /** A source outside may take any time over its next batch, so only a dataset's are gathered, one batch ahead. */
  override read(from: ReadRequest): AsyncIterable<Entity[]> {
    if (!this.sink.gathersPages || !this.run.source) return super.read(from);
    const pages = gathered((onPage) => this.run.flow.read(from, { ...this.reading, onPage }));
    return Readable.from(pages, { highWaterMark: 1 });
  }

  async commit(more?: Alongside): Promise<void> {
    await this.lastCommit;
    await (this.lastCommit = this.run.hub.store.transaction(this.progress(more, this.unsettled)));
    this.checkpointAt = performance.now() + CHECKPOINT_MS;
  }

  async finish(isComplete: boolean): Promise<void> {
    // It checks the lease, so that a run that was taken over empties nothing.
    await this.commit();
    await this.sink.finish(isComplete && !this.hasSetAside);
    this.unsettled = undefined;
  }

  /** Sends as many source entities at a time as fit in the sink's batch. */
  protected async accept(entities: Entity[], output: Batch, onPassed?: OnPassed): Promise<undefined> {
    // A list that has been pushed to has room for many more, and most source entities give one.
    const outputs = new Array<Entity[]>(entities.length).fill(NONE);
    output.entities.forEach((entity, index) => {
      const origin = output.origins[index]!;
      if (outputs[origin] === NONE) outputs[origin] = [entity];
      else outputs[origin]!.push(entity);
    });
    for (let start = 0, end = 0; start < entities.length; start = end) {
      let size = outputs[end++]!.length;
      while (end < entities.length && (size += outputs[end]!.length) <= this.sink.batchSize) end++;
      await this.send(entities.slice(start, end), outputs.slice(start, end), onPassed);
    }
    return undefined;
  }

  protected override reject(entity: Entity, problem: Problem, onPassed?: OnPassed): Promise<void> {
    return super.reject(parsed(entity), problem, onPassed);
  }

  protected noteSetAside(): void {
    this.hasSetAside = true;
  }

  private async send(entities: Entity[], outputs: Entity[][], onPassed?: OnPassed): Promise<void> {
    const { pipe, signal } = this.run;
    signal.throwIfAborted();
    const outcome = await this.blame(() =>
      this.sink.send(flattened(outputs), (send) => retryUnavailable(send, pipe.pump, signal)),
    );
    if (this.sink.hasTaken && !this.sink.isAllOrNothing) this.unsettled = undefined;
    if (outcome instanceof Problem) {
      const sendPart = (start: number, end?: number): Promise<void> =>
        this.send(entities.slice(start, end), outputs.slice(start, end), onPassed);
      const [only, another] = outputs.flatMap((each, at) => (each.some(isWanted) ? at : []));
      if (another !== undefined) return this.narrow(entities, outcome, onPassed, sendPart);
      // Halving would only repeat the one request that failed.
      if (only! > 0) await sendPart(0, only);
      await this.reject(entities[only!]!, outcome, onPassed);
      if (only! + 1 < entities.length) await sendPart(only! + 1);
      return;
    }
    let passed = 0;
    for (const [at, output] of outcome.size > 0 ? outputs.entries() : []) {
      const refused = output.find((entity) => outcome.has(entity));
      if (!refused) continue;
      if (passed < at) this.notePassed(entities.slice(passed, at), onPassed);
      await this.reject(entities[at]!, outcome.get(refused)!, onPassed);
      passed = at + 1;
    }
    if (passed < entities.length) this.notePassed(entities.slice(passed), onPassed);
    if (performance.now() >= this.checkpointAt) await this.commit();
  }
}
