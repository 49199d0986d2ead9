import type { FunctionDefinition } from './function';
import type { JsonObject, NodeServices, Shapes } from './node';
import type { OutsideSinkDefinition, PublisherDefinition } from './sink';
import type { SourceDefinition } from './source';
import type { Connection, SystemContext } from './system';
import type { TransformDefinition } from './transform';

export interface InitContext {
  /** Aborts when the hub stops waiting. */
  signal: AbortSignal;
  /** Writes to the hub's log, with the properties' secrets masked. */
  log: (message: string) => void;
}

/** The default export of a plugin's module. Its manifest names each node, connector and function that is here. */
export interface PluginDefinition<Own extends Shapes = Shapes> extends NodeServices<Own> {
  /**
   * Called in each thread before the plugin's first work there, and again when a variable or a secret in the properties
   * has changed. If it throws, that work fails, and the next calls it again.
   */
  init?(properties: JsonObject, context: InitContext): Promise<void> | void;
  /** Makes the connection to a `system:ID`, as a built-in system does. Without it, connectors get only the options. */
  connect?(options: Own['system'], context: SystemContext): Connection;
  sources?: readonly SourceDefinition[];
  transforms?: readonly TransformDefinition[];
  sinks?: readonly (OutsideSinkDefinition | PublisherDefinition)[];
  functions?: readonly FunctionDefinition[];
}

/** What a connector gets as its `system` from a plugin that has no `connect`. */
export interface PlainConnection<Options = JsonObject> extends Connection {
  /** With variables and secrets filled in. */
  options: Options;
}

export const definePlugin = <Own extends Shapes = Shapes>(
  definition: PluginDefinition<Own>,
): PluginDefinition<Own> => definition;
