import type { Pipe } from '@tahini/config';
import { encode, encodeContent, type Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import {
  clearFailures,
  clearPassedFailures,
  contentOf,
  countFailures,
  type Dataset,
  ensureDataset,
  type FailedEntity,
  type FailureCounts,
  type FailureStanding,
  type FailureState,
  findFailures,
  findFailureStandings,
  hashKey,
  idOf,
  type NewFailure,
  saveFailures,
  type Transaction,
  writeVersions,
} from '@tahini/store';
import type { Hub } from '../hub';
import type { Alongside } from '../sink/dataset-writer';

const SHOWN_ID_LENGTH = 200;

/** How long the run goes by what it has looked up, which a user may change. */
const LOOK_UP_MS = 200;

export interface SetAside {
  entity: Entity;
  failure: NewFailure;
}

export interface Verdict extends SetAside {
  /** It was already set aside, and is not counted as a new error. */
  isKnown: boolean;
  /** Set when the run ends here. */
  ending?: Problem;
}

/** What has become of some entities, by key. Each is there once, so their order does not count. */
type Outcomes = Map<number, SetAside | 'passed'>;

interface LookUp {
  standings: Map<number, FailureStanding>;
  expiresAt: number;
  /** One of them has passed, and counts as failed until that is stored. */
  hasMended: boolean;
}

const keyOf = (entity: Entity): number =>
  hashKey(typeof entity._id === 'string' ? entity._id : encodeContent(entity));
const letterId = ({ entityId, key }: Pick<FailedEntity, 'entityId' | 'key'>): string =>
  entityId !== null && entityId.length < SHOWN_ID_LENGTH ? entityId : String(key);

/** Decides, by the pump's limits, what becomes of a source entity that cannot be transformed or stored. */
export class Failures {
  private unstored: Outcomes[] = [];
  /** Entities that have passed, while what has been sent does not count yet. */
  private held: Outcomes = new Map();
  private lookedUp?: LookUp;
  private consecutive = 0;
  isEmpty: boolean;

  private constructor(
    private readonly hub: Hub,
    private readonly pipe: Pipe,
    private readonly runId: number,
    private readonly counts: FailureCounts,
    private readonly deadLetters: Dataset | undefined,
  ) {
    this.isEmpty = Object.values(counts).every((count) => count === 0);
  }

  static async open(hub: Hub, pipe: Pipe, runId: number): Promise<Failures> {
    const counts = (await countFailures(hub.store, [pipe.id])).get(pipe.id)!;
    const { dead_letter_dataset: id } = pipe.pump;
    return new Failures(
      hub,
      pipe,
      runId,
      counts,
      id === undefined ? undefined : await ensureDataset(hub.store, id),
    );
  }

  get hasRetries(): boolean {
    return this.counts.retrying > 0;
  }

  async *retries(): AsyncGenerator<FailedEntity[]> {
    for (let after = -1; this.hasRetries;) {
      const page = await findFailures(this.hub.store, this.pipe.id, { state: 'retrying', after });
      if (page.length === 0) return;
      after = page.at(-1)!.key;
      yield page;
    }
  }

  notePassed(entities: readonly Entity[]): void {
    this.consecutive = 0;
    if (this.isEmpty) return;
    for (const key of entities.map(keyOf)) {
      if (this.lookedUp?.standings.delete(key)) this.lookedUp.hasMended = true;
      this.note(key, 'passed');
    }
  }

  /** Hands over the entities that have failed, and those that have passed, whose earlier failures no longer count. */
  take(holdsPassed: boolean): Alongside {
    const taken = this.unstored.splice(0);
    if (holdsPassed) for (const outcomes of taken) this.holdPassed(outcomes);
    else {
      taken.unshift(this.held);
      this.held = new Map();
    }
    return async (tx) => {
      for (const outcomes of taken) await this.store(tx, outcomes);
    };
  }

  get canJudge(): boolean {
    if (!this.lookedUp || performance.now() > this.lookedUp.expiresAt) return false;
    return !this.lookedUp.hasMended || this.hasRoom;
  }

  /** Reads the earlier failures of a batch at once. Call it with all earlier entities stored. */
  async lookUp(entities: readonly Entity[]): Promise<void> {
    const found = this.isEmpty
      ? []
      : await findFailureStandings(this.hub.store, this.pipe.id, entities.map(keyOf));
    const standings = new Map(found.map((standing) => [standing.key, standing]));
    this.lookedUp = { standings, expiresAt: performance.now() + LOOK_UP_MS, hasMended: false };
  }

  endBatch(): void {
    this.lookedUp = undefined;
  }

  /** For an entity of the batch that was looked up. The verdict is stored with what `take` gives next. */
  judge(entity: Entity, { code, message: error }: Problem): Verdict {
    const { id: pipeId, pump } = this.pipe;
    const { standings } = this.lookedUp!;
    const [key, hash] = [
      keyOf(entity),
      String(hashKey(`${entity._deleted === true}${encodeContent(entity)}`)),
    ];
    const old = standings.get(key);
    if (old?.state === 'retrying') this.counts.retrying--;
    const isKnown = old?.hash === hash && old.state !== 'blocking';
    const attempts = old?.hash === hash ? old.attempts + 1 : 1;

    const hasRoom = isKnown || this.hasRoom;
    const setAside = attempts > pump.max_retries_per_entity ? 'dead' : 'retrying';
    const state: FailureState =
      isKnown && old.state !== 'retrying' ? old.state : hasRoom ? setAside : 'blocking';
    if (state === 'retrying') this.counts.retrying++;
    if (!isKnown) this.consecutive++;
    this.isEmpty = false;

    const entityId = typeof entity._id === 'string' ? entity._id.slice(0, SHOWN_ID_LENGTH) : null;
    const failure = {
      pipeId,
      key,
      entityId,
      hash,
      body: encode(entity),
      state,
      attempts,
      error,
      runId: this.runId,
    };
    standings.set(key, failure);
    this.note(key, { entity, failure });
    const ends = !isKnown && (state === 'blocking' || this.consecutive >= pump.max_consecutive_write_errors);
    const remedy =
      state === 'blocking'
        ? 'To go on without the entity, dismiss it.'
        : `It is set aside, and the run ends at its "max_consecutive_write_errors" of ${pump.max_consecutive_write_errors}.`;
    return {
      entity,
      failure,
      isKnown,
      ending: ends ? new Problem(code, { problem: error.replace(/(?<![.?!])$/, '.'), remedy }) : undefined,
    };
  }

  /** For the last transaction of a run that reached its end. */
  async finish(tx: Transaction, isFull: boolean): Promise<void> {
    if (this.isEmpty) return;
    await clearPassedFailures(tx, this.pipe.id, this.runId, isFull);
    this.counts.retrying = (await countFailures(tx, [this.pipe.id])).get(this.pipe.id)!.retrying;
  }

  private get hasRoom(): boolean {
    return this.counts.retrying < this.pipe.pump.max_write_errors_in_retry_dataset;
  }

  private note(key: number, outcome: SetAside | 'passed'): void {
    const last = this.unstored.at(-1);
    const earlier = last?.get(key);
    if (last && (earlier === undefined || earlier === outcome)) last.set(key, outcome);
    else this.unstored.push(new Map([[key, outcome]]));
  }

  private holdPassed(outcomes: Outcomes): void {
    for (const [key, outcome] of outcomes) {
      if (outcome !== 'passed') this.held.delete(key);
      else if (outcomes.delete(key)) this.held.set(key, outcome);
    }
  }

  private async store(tx: Transaction, outcomes: Outcomes): Promise<void> {
    const { deadLetters, pipe } = this;
    const [passed, failed] = [[] as number[], [] as SetAside[]];
    for (const [key, outcome] of outcomes) {
      if (outcome === 'passed') passed.push(key);
      else failed.push(outcome);
    }
    const cleared = passed.length > 0 ? await clearFailures(tx, pipe.id, passed) : [];
    this.counts.retrying -= cleared.filter(({ state }) => state === 'retrying').length;
    await saveFailures(
      tx,
      failed.map(({ failure }) => failure),
    );
    if (!deadLetters) return;
    const withdrawn = pipe.pump.track_dead_letters ? cleared : [];
    await writeVersions(tx, deadLetters, [
      ...withdrawn.map((each) => ({ id: idOf({ _id: letterId(each) }) })),
      ...failed
        .filter(({ failure }) => failure.state === 'dead')
        .map(({ entity, failure }) =>
          contentOf({ _id: letterId(failure), pipe: pipe.id, entity, error: failure.error }),
        ),
    ]);
  }
}
