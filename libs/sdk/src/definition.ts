import type { z } from 'zod';
import type { NodeManifest } from './manifest';
import type { SinkDefinition } from './sink';
import type { SourceDefinition } from './source';
import type { SystemDefinition } from './system';
import type { TransformDefinition } from './transform';

/** Validation, the reference page and the studio's templates all come from a connector's definition. */
export interface Definition<Options extends z.ZodObject> {
  type: string;
  /** Other names that a config may give the type. */
  aliases?: readonly string[];
  summary: string;
  /** The types that its `system` may have. */
  systems?: readonly string[];
  /** It cannot do without a `system`. */
  needsSystem?: boolean;
  /** For one that names its system elsewhere than in `system`. */
  systemOf?(config: z.output<Options>): string | undefined;
  /** Whether these options could show its system's secrets, or choose where they go. Writing them then needs the right to those. */
  reachesSecrets?(config: z.output<Options>, system: Record<string, unknown>): boolean;
  /** Throws if these options cannot be used, for a reason that their schema cannot tell. */
  check?(config: z.output<Options>): void;
  /** The hub sets it for a plugin's. It changes with the plugin's code, and pipes take that as a change of config. */
  revision?: string;
  /** Paragraphs for the reference page, on what no single option explains. */
  notes?: readonly string[];
  /** The connector's own options, each described. Keys that it lacks are reported as unused. */
  config: Options;
  example: z.input<Options>;
  /** Options that hold entities. They keep transit types and every digit, and secrets are not filled into them. */
  data?: readonly string[];
  /** Options of Sesam's that would change the result and do not work here. A config that sets one does not run. */
  unsupported?: readonly string[];
}

/** What reading a runset needs to know of a plugin's node. */
export interface NodeType {
  plugin: { id: string };
  manifest: NodeManifest;
  /** Checks a step's `config`, and fills in its defaults. */
  config: z.ZodObject;
  /** The types that a step's `system` may have. Empty if it takes none. */
  systems: readonly string[];
}

export interface Connectors {
  nodes?: readonly NodeType[];
  systems: readonly SystemDefinition[];
  sources: readonly SourceDefinition[];
  transforms: readonly TransformDefinition[];
  sinks: readonly SinkDefinition[];
  /** The ids of those that have failed to load. */
  unloadedPlugins?: readonly string[];
}
