import { z } from '@tahini/sdk';
import type { Defaults } from './metadata';
import type { Section } from './section';

const names = z.object({ identity: z.string().optional(), property: z.string().optional() });
export const namespaceOptions = z.object({
  namespaced_identifiers: z.boolean().optional(),
  namespaces: names.default({}),
  add_namespaces: z.boolean().optional(),
  remove_namespaces: z.boolean().optional(),
});

export const NAMESPACE_KEYS = Object.keys(namespaceOptions.shape);

export interface Namespaces {
  identity: string;
  property: string;
  /** DTL reads and writes keys with namespaces. */
  isOn: boolean;
  /** Undefined leaves it to the kind of source or sink. */
  adds?: boolean;
  removes?: boolean;
}

export function readNamespaces(
  pipe: Section,
  pipeId: string,
  defaults: Pick<Defaults, 'namespaced_identifiers'>,
): Namespaces {
  const read = pipe.read(namespaceOptions);
  pipe.at('namespaces').reportOtherKeys(Object.keys(names.shape));
  return {
    identity: read?.namespaces.identity ?? pipeId,
    property: read?.namespaces.property ?? pipeId,
    isOn: read?.namespaced_identifiers ?? defaults.namespaced_identifiers,
    adds: read?.add_namespaces,
    removes: read?.remove_namespaces,
  };
}
