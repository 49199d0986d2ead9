import { randomInt } from 'node:crypto';
import type { Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import type { Slice, SliceKey } from '@tahini/sdk';
import {
  type Change,
  countLeftSlice,
  createSliceMembers,
  dropSliceMembers,
  keepSliceMembers,
  saveCheckpoint,
  saveSliceMembers,
  type SliceMember,
  type SliceValues,
  storedId,
  sweepSliceMembers,
  takeLeftSlice,
  type Transaction,
} from '@tahini/store';
import type { Batch } from '../flow/transform-chain';
import { type Position, writePosition } from '../pump/position';
import type { DatasetRun } from '../pump/pump-run';
import type { Alongside } from '../sink/dataset-writer';
import { sliceKeysOf } from './slice';

const DELETED_AT_A_TIME = 2000;

const newPass = (): number => randomInt(2 ** 48 - 1);
const sourceOf = ({ _id }: Entity): string => (typeof _id === 'string' ? storedId(_id) : '');

/** Remembers which slices each entity of the dataset came from, whatever the transforms have made of it. */
export class SliceMembers {
  private pass = newPass();
  private noted = new Map<string, SliceMember>();

  private constructor(
    private readonly run: DatasetRun,
    private readonly keys: readonly SliceKey[],
    readonly state: NonNullable<Position['slices']>,
  ) {}

  /** Gives nothing if the source has no slices, or the pipe runs with a runset's values. */
  static async open(run: DatasetRun, stored: Position): Promise<SliceMembers | undefined> {
    const { hub, pipe, sink, lease, sharing } = run;
    const keys = sliceKeysOf(pipe);
    if (keys.length === 0 || sharing || pipe.scope !== '') return undefined;
    const basis = JSON.stringify([sink.key, ...keys.map(({ name }) => name)]);
    if (stored.slices?.basis === basis) return new SliceMembers(run, keys, { ...stored.slices });
    const slices = { basis, isComplete: sink.liveCount === 0 };
    await hub.store.transaction(async (tx) => {
      await dropSliceMembers(tx, lease);
      await createSliceMembers(tx, lease, keys.length);
      await saveCheckpoint(tx, lease, writePosition({ ...stored, slices }));
    });
    return new SliceMembers(run, keys, slices);
  }

  /** From here on, only what is noted anew counts as given. Call it with everything stored. */
  beginPass(): void {
    this.pass = newPass();
  }

  note(sources: readonly Entity[], { origins }: Batch, changes: readonly (Change | undefined)[]): void {
    changes.forEach((change, index) => {
      if (change?.body === undefined || change.isDeleted) return;
      const entity = sources[origins[index]!]!;
      const source = sourceOf(entity);
      this.noted.set(`${source}\n${change.id}`, { source, output: change.id, values: this.valuesIn(entity) });
    });
  }

  /** Hands over what has been noted, for the transaction of its batch. */
  take(more?: Alongside): Alongside {
    const [{ pass }, members] = [this, [...this.noted.values()]];
    this.noted = new Map();
    return async (tx) => {
      await saveSliceMembers(tx, this.run.lease, pass, members);
      await more?.(tx);
    };
  }

  /** What a slice gave earlier stays, since it could not be read now. Gives the offsets of those entities. */
  keepSlice(slice: Slice): Promise<number[]> {
    const { hub, lease, sink } = this.run;
    return keepSliceMembers(hub.store, lease, this.pass, { slice: this.valuesOf(slice), sink });
  }

  /** The same, for an entity that has failed. */
  async keepEntity(entity: Entity): Promise<void> {
    const { hub, lease, sink } = this.run;
    const kept = { slice: this.valuesIn(entity), source: sourceOf(entity), sink };
    await keepSliceMembers(hub.store, lease, this.pass, kept);
  }

  countLeft(slice: Slice): ReturnType<typeof countLeftSlice> {
    const { hub, lease, sink } = this.run;
    return countLeftSlice(hub.store, lease, this.pass, { slice: this.valuesOf(slice), sink });
  }

  /** The ids of some entities that have left the slice, to be deleted in `tx`. Undefined once there are no more. */
  takeLeft(tx: Transaction, slice: Slice): Promise<string[] | undefined> {
    const wanted = { slice: this.valuesOf(slice), limit: DELETED_AT_A_TIME };
    return takeLeftSlice(tx, this.run.lease, this.pass, wanted);
  }

  /** For the end of a whole read, which has met every entity. */
  complete(): Alongside {
    this.state.isComplete = true;
    return (tx) => sweepSliceMembers(tx, this.run.lease, this.pass);
  }

  private valuesIn(entity: Entity): SliceValues {
    return this.keys.map((key) => key.valueIn(entity));
  }

  private valuesOf(slice: Slice): SliceValues {
    return this.keys.map(({ name }) => (Object.hasOwn(slice, name) ? slice[name] : undefined));
  }
}

export const slicesUnknown = (datasetId: string): Problem =>
  new Problem('slices-unknown', {
    kind: 'conflict',
    problem: `It is not known yet which entities of "${datasetId}" came from which slice.`,
    remedy: 'Rescan the whole source once.',
  });
