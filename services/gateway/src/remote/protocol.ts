// How the gateway runs an operation in another process: it posts a `Call`, and gets a JSON `Line` for each result.
import type { FormattedExecutionResult } from 'graphql';

export const GRAPH_PATH = '/subgraph';

/** An empty line goes out this often, so that a slow answer can be told from a frozen or lost subgraph. */
export const HEARTBEAT_MS = 3000;

export interface Call {
  query: string;
  variables?: Record<string, unknown>;
  /** The caller, as the gateway signed it. */
  identity: string;
  isSubscription?: boolean;
}

/** A subscription is refused with a result, or else has a line for its beginning and one for its end. */
export type Line = FormattedExecutionResult & { hasBegun?: true; hasEnded?: true; hasFailed?: true };
