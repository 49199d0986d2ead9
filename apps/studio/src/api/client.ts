import { createClient as createSocket } from 'graphql-ws';
import { Client, type CombinedError, fetchExchange, mapExchange, subscriptionExchange } from 'urql';

export interface ClientEvents {
  onConnection: (isConnected: boolean) => void;
  /** Something happened that an ended login would explain. */
  onDoubt: () => void;
  onRolesChanged: () => void;
}

const pingEveryMs = 10_000;
const pongWithinMs = 10_000;

/** There is no cache: a view asks when it opens, and again when the hub says that something changed. */
export function createClient({ onConnection, onDoubt, onRolesChanged }: ClientEvents): Client {
  let pongTimer: number | undefined;
  const socket = createSocket({
    url: `${location.origin.replace(/^http/, 'ws')}/graphql`,
    // The socket would repeat a subscription from its first cursor. `follow` resumes from the latest.
    retryAttempts: 0,
    keepAlive: pingEveryMs,
    on: {
      connected: () => onConnection(true),
      closed: (event) => {
        clearTimeout(pongTimer);
        if ((event as CloseEvent).reason === 'roles-changed') return onRolesChanged();
        onConnection(false);
        onDoubt();
      },
      // A network that goes silent closes nothing.
      ping: (isReceived) => {
        if (!isReceived) pongTimer = window.setTimeout(() => socket.terminate(), pongWithinMs);
      },
      pong: () => clearTimeout(pongTimer),
    },
  });

  return new Client({
    url: '/graphql',
    preferGetMethod: false,
    exchanges: [
      mapExchange({
        // Such an answer has nulls where its type has none.
        onResult: (result) =>
          result.error?.graphQLErrors.some(({ extensions }) => extensions.code === 'service-unavailable')
            ? { ...result, data: undefined }
            : result,
        onError: (error) => {
          if ((error.response as Response | undefined)?.status === 401) onDoubt();
        },
      }),
      fetchExchange,
      subscriptionExchange({
        forwardSubscription: ({ query = '', variables }) => ({
          subscribe: (sink) => ({ unsubscribe: socket.subscribe({ query, variables }, sink) }),
        }),
      }),
    ],
  });
}

export const unreachable = 'The hub did not answer. Check that it is running.';

export const explain = (error: CombinedError): string => error.graphQLErrors[0]?.message ?? unreachable;
