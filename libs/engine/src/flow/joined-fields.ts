import type { PipePlan } from '@tahini/config';
import { type Entity, setField } from '@tahini/entity';

const MAX_KNOWN_NAMES = 1000;

/** Gives an entity of a joined dataset with only the fields that the rules can read. */
export type Narrow = (entity: Entity) => Entity;

/** Undefined if they can read all. */
export function narrowingOf({ dtlSteps }: PipePlan, dataset: string): Narrow | undefined {
  const matchers = dtlSteps.map(({ compiled }) => compiled.readsJoinedField(dataset));
  if (!matchers.every((matcher) => matcher !== undefined)) return undefined;
  const known = new Map<string, boolean>();
  const isRead = (name: string): boolean => {
    let answer = known.get(name);
    if (answer !== undefined) return answer;
    answer = matchers.some((matches) => matches(name));
    if (known.size < MAX_KNOWN_NAMES) known.set(name, answer);
    return answer;
  };
  return (entity) => {
    const narrow: Entity = {};
    for (const name in entity) if (isRead(name)) setField(narrow, name, entity[name]!);
    return narrow;
  };
}
