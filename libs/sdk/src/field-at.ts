import { type Dict, getField, isDict, type Value } from '@tahini/entity';

const inAnyNamespace = (dict: Dict, name: string): Value | undefined =>
  Object.hasOwn(dict, name)
    ? dict[name]
    : getField(dict, Object.keys(dict).find((key) => key.endsWith(`:${name}`)) ?? name);

/** The value that a user means by a name such as `amount` or `address.city`. A namespace may be left out. */
export function fieldAt(entity: Dict, path: string): Value | undefined {
  const whole = inAnyNamespace(entity, path);
  if (whole !== undefined || !path.includes('.')) return whole;
  return path
    .split('.')
    .reduce<Value | undefined>(
      (part, name) => (isDict(part) ? inAnyNamespace(part, name) : undefined),
      entity,
    );
}
