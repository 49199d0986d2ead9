import type { Entity } from '@tahini/entity';
import {
  addDescents,
  type Change,
  type Descent,
  findStillGiven,
  idOf,
  type Lease,
  putDescents,
  takeDescents,
} from '@tahini/store';
import { type Batch, isLeftOver } from '../flow/transform-chain';
import type { Revise } from '../sink/dataset-writer';

interface Yield {
  descents: Descent[];
  /** The rule discarded its target, which leaves that as it was. */
  keepsTarget: boolean;
}

export const changesIds = (sources: readonly Entity[], { entities, origins, areTargets }: Batch): boolean =>
  entities.some(({ _id }, index) => !areTargets[index] || _id !== sources[origins[index]!]!._id);

/** Remembers which source entity gives which output, and deletes an output when no source entity gives it any more. */
export class Lineage {
  private yields: [source: string, Yield][] = [];
  /** Deletions that one source entity gives, such as of a child that has left it. Another may still give the id. */
  private withdrawals = new Set<Change>();

  constructor(
    private readonly lease: Lease,
    private readonly deletes: boolean,
  ) {}

  /** Gives the changes to write, without what a deleted source entity still creates. */
  note(
    sources: readonly Entity[],
    output: Batch,
    changes: readonly (Change | undefined)[],
  ): (Change | undefined)[] {
    const yields = sources.map((source): [string, Yield] => [
      idOf(source),
      { descents: [], keepsTarget: true },
    ]);
    for (const each of yields) this.yields.push(each);
    return changes.map((change, index) => {
      const [origin, isTarget] = [output.origins[index]!, output.areTargets[index]!];
      const offset = sources[origin]!._updated as number;
      const [source, given] = yields[origin]!;
      if (isTarget) given.keepsTarget = false;
      if (!change) return undefined;
      if (this.deletes && change.body !== undefined && isLeftOver(output.entities[index]!, sources[origin]!))
        return undefined;
      if (change.body === undefined || change.isDeleted) this.withdrawals.add(change);
      else given.descents.push({ source, output: change.id, offset, isTarget });
      return change;
    });
  }

  /** Hands over what has been noted, for the transaction of its batch. */
  take(): Revise {
    const { lease, deletes, yields, withdrawals } = this;
    [this.yields, this.withdrawals] = [[], new Set()];
    return async (tx, changes) => {
      if (yields.length === 0) return changes;
      if (!deletes) {
        await addDescents(
          tx,
          lease,
          yields.flatMap(([, { descents }]) => descents),
        );
        return changes;
      }
      const current = new Map(yields.map(([source]) => [source, [] as Descent[]]));
      for (const descent of await takeDescents(tx, lease, [...current.keys()]))
        current.get(descent.source)!.push(descent);

      const lost = new Set<string>();
      for (const [source, { descents, keepsTarget }] of yields) {
        const before = current.get(source)!;
        const now = keepsTarget ? [...descents, ...before.filter(({ isTarget }) => isTarget)] : descents;
        const ids = new Set<string>();
        current.set(
          source,
          now.filter(({ output }) => ids.size < ids.add(output).size),
        );
        for (const { output } of before) if (!ids.has(output)) lost.add(output);
      }
      await putDescents(tx, lease, [...current.values()].flat());

      const withdrawn = [...withdrawals].map(({ id }) => id).filter((id) => !lost.has(id));
      const given = new Set([
        ...(await findStillGiven(tx, lease, [...lost], true)),
        ...(await findStillGiven(tx, lease, withdrawn, false)),
      ]);
      return [
        ...changes.filter((change) => !(withdrawals.has(change) && given.has(change.id))),
        ...[...lost].filter((id) => !given.has(id)).map((id) => ({ id })),
      ];
    };
  }
}
