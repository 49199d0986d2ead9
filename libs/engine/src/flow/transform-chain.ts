import { type ConnectorStep, type DtlStep, isDtl, type Step } from '@tahini/config';
import type { Environment } from '@tahini/dtl';
import type { Entity } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import { inTurns } from './in-turns';
import { BATCH_JOIN_LIMIT, type Joins } from './joins';
import type { Parts } from './parts';

/** One entity alone may join this many. */
const ENTITY_JOIN_LIMIT = 1_000_000;

/** A deleted entity gives only what a rule has set `_deleted` on. A joined entity brings its own, with its `_hash`. */
export const isLeftOver = ({ _deleted, _hash }: Entity, parent: Entity): boolean =>
  parent._deleted === true && (_deleted === undefined || (_hash !== undefined && _hash !== parent._hash));

/** Entities on their way through a pipe. */
export class Batch {
  dropsLeftOvers = false;

  constructor(
    readonly entities: Entity[] = [],
    /** For each, which entity of the source's batch it came from. */
    readonly origins: number[] = entities.map((_, index) => index),
    /** For each, whether it is that entity reshaped, and not one that a rule created. */
    readonly areTargets: boolean[] = entities.map(() => true),
  ) {}

  slice(start: number, end?: number): Batch {
    return new Batch(
      this.entities.slice(start, end),
      this.origins.slice(start, end),
      this.areTargets.slice(start, end),
    );
  }

  /** Notes that the entities pushed since the last call came from one of `input`. */
  attribute(input: Batch, index: number, endsWithTarget: boolean): void {
    const parent = input.entities[index]!;
    if (this.dropsLeftOvers && parent._deleted === true) {
      const given = this.entities.splice(this.origins.length);
      const target = endsWithTarget ? given.at(-1) : undefined;
      for (const entity of given)
        if (entity === target || !isLeftOver(entity, parent)) this.entities.push(entity);
    }
    for (let left = this.entities.length - this.origins.length; left > 0; left--) {
      this.origins.push(input.origins[index]!);
      this.areTargets.push(left === 1 && endsWithTarget && input.areTargets[index]!);
    }
  }
}

export interface ChainContext {
  environment: Environment;
  joins: Joins;
  parts: Parts;
  /** The pump drops what a deleted source entity creates, but cannot see one that is deleted between two steps. */
  dropsLeftOvers?: boolean;
  /** Hears of each tracked lookup, with the origin of the entity that made it. */
  onLookup?: (dependency: number, origin: number) => void;
  /** Runs each call of a connector, and may repeat it. The calls before it have had their effects. */
  retrying?: (call: () => Promise<Entity[][]>) => Promise<Entity[][]>;
}

/** Gives whether the last entity that it added is the rule's target. */
function runRules(
  { compiled, trigger }: DtlStep,
  entity: Entity,
  environment: Environment,
  output: Entity[],
): boolean {
  if (!trigger || trigger(entity)) return compiled.run(entity, environment, output);
  output.push(entity);
  return true;
}

const runAlone = (step: DtlStep, input: Batch, output: Batch, { environment }: ChainContext): Promise<void> =>
  inTurns(input.entities.length, (index) => {
    output.attribute(input, index, runRules(step, input.entities[index]!, environment, output.entities));
  });

interface Result {
  entities: Entity[];
  endsWithTarget: boolean;
}

/** Gives nothing if the entity needs a lookup that has not been fetched. An error may be due to that, too. */
function attempt(step: DtlStep, input: Batch, index: number, context: ChainContext): Result | undefined {
  const { environment, joins, onLookup } = context;
  const entities: Entity[] = [];
  joins.hasMissed = false;
  joins.dependencies.length = 0;
  try {
    const endsWithTarget = runRules(step, input.entities[index]!, environment, entities);
    return joins.hasMissed ? undefined : { entities, endsWithTarget };
  } catch (error) {
    if (joins.hasMissed) return undefined;
    throw error;
  } finally {
    // Also for an entity that failed: a change in what it looked up may mend it.
    const { dependencies } = joins;
    if (onLookup && !joins.hasMissed)
      for (const each of dependencies.length > 1 ? new Set(dependencies) : dependencies)
        onLookup(each, input.origins[index]!);
  }
}

async function runJoined(step: DtlStep, input: Batch, output: Batch, context: ChainContext): Promise<void> {
  const { joins } = context;
  const isAlone = input.entities.length === 1;
  const results = new Array<Result | undefined>(input.entities.length);
  for (;;) {
    let isWaiting = false;
    await inTurns(results.length, (index) => {
      if (!(results[index] ??= attempt(step, input, index, context))) isWaiting = true;
    });
    if (!isWaiting) break;
    if (await joins.fetchMissed(isAlone ? ENTITY_JOIN_LIMIT : BATCH_JOIN_LIMIT)) continue;
    if (isAlone) {
      throw new Problem('join-too-wide', {
        problem: `A join gives the entity ${JSON.stringify(input.entities[0]!._id)} over ${ENTITY_JOIN_LIMIT} others.`,
        remedy: 'Join on an equality that fewer entities share.',
      });
    }
    const middle = input.entities.length >> 1;
    await runJoined(step, input.slice(0, middle), output, context);
    return runJoined(step, input.slice(middle), output, context);
  }
  joins.endBatch();
  results.forEach((result, index) => {
    for (const entity of result!.entities) output.entities.push(entity);
    output.attribute(input, index, result!.endsWithTarget);
  });
}

async function runConnector(
  step: ConnectorStep,
  input: Batch,
  output: Batch,
  { parts, retrying = (call) => call() }: ChainContext,
): Promise<void> {
  const isTaken = input.entities.map(
    (entity) => entity._filtered !== true && (step.trigger?.(entity) ?? true),
  );
  const taken = input.entities.filter((_, index) => isTaken[index]);
  const size = step.definition.batchSize?.(step.options) ?? taken.length;
  const results: Entity[][] = [];
  for (let start = 0; start < taken.length; start += size) {
    const part = taken.slice(start, start + size);
    for (const result of await retrying(() => parts.apply(step, part))) results.push(result);
  }
  let next = 0;
  input.entities.forEach((entity, index) => {
    const given = isTaken[index] ? results[next++]! : [entity];
    for (const each of given) output.entities.push(each);
    output.attribute(
      input,
      index,
      given.length === 1 || (given.length > 1 && given.at(-1)!._id === entity._id),
    );
  });
}

export async function runChain(steps: readonly Step[], source: Batch, context: ChainContext): Promise<Batch> {
  let batch = source;
  for (const step of steps) {
    const output = new Batch();
    output.dropsLeftOvers = !!context.dropsLeftOvers && batch !== source;
    try {
      if (!isDtl(step)) await runConnector(step, batch, output, context);
      else await (step.compiled.indexes.length === 0 ? runAlone : runJoined)(step, batch, output, context);
    } catch (error) {
      throw error instanceof Problem ? error.within({ path: step.path }) : error;
    }
    batch = output;
  }
  return batch;
}
