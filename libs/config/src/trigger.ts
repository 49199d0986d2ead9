import { glob } from '@tahini/dtl';
import { type Entity, getField, isDict, type Value } from '@tahini/entity';
import { z } from '@tahini/sdk';
import type { Section } from './section';

export const triggerOptions = z.object({
  key: z.string().default('_trigger'),
  value: z
    .union([z.string(), z.number(), z.boolean()])
    .describe('Give what the field must hold, with * for any text.'),
});

export type Trigger = (entity: Entity) => boolean;

const valuesAt = (value: Value | undefined, keys: readonly string[]): (Value | undefined)[] => {
  if (Array.isArray(value)) return value.flatMap((each) => valuesAt(each, keys));
  if (keys.length === 0) return [value];
  return value !== undefined && isDict(value) ? valuesAt(getField(value, keys[0]!), keys.slice(1)) : [];
};

/** Reads `trigger_on`: which entities a transform takes. The others pass it untouched. */
export function readTrigger(section: Section): Trigger | undefined {
  if (section.isAbsent) return undefined;
  section.reportOtherKeys(Object.keys(triggerOptions.shape));
  const trigger = section.read(triggerOptions);
  if (!trigger) return undefined;
  const { key, value } = trigger;
  const [keys, matches] = [key.split('.'), glob(String(value))];
  return (entity) =>
    valuesAt(entity, keys).some((each) => (typeof each === 'string' ? matches(each) : each === value));
}
