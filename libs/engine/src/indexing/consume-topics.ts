import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog, IndexTopics } from '@tahini/config';
import { type KafkaConnection, Subscription, type TopicMessage } from '@tahini/connectors';
import { Problem } from '@tahini/problem';
import { LOCK, takeSoleTurn } from '@tahini/store';
import { backOff } from '../back-off';
import { openSystem } from '../flow/credentials';
import type { Dispatch } from './await-run';
import { fulfilIndexRequests, type IndexRequest, isUnknownId } from './index-requests';
import { readAnalysisChange, readIndexRequest } from './messages';

const MESSAGES_AT_A_TIME = 200;
const POLL_MS = 250;
const RECONNECT_SECONDS = 1;
const MAX_REASON_LENGTH = 4000;
const LOG_PATH = 'index-requests';

const READERS = { requests: readIndexRequest, analyses: readAnalysisChange };
type Kind = keyof typeof READERS;

/** Cuts before each request for a whole repository, which would otherwise overtake those before it. */
function* turnsOf(requests: readonly IndexRequest[]): Generator<IndexRequest[]> {
  for (let start = 0, end = 1; start < requests.length; start = end++) {
    while (requests[end]?.study !== undefined) end++;
    yield requests.slice(start, end);
  }
}

/** Gives the reason for each request that has failed for good. */
async function fulfil(
  dispatch: Dispatch,
  { retries, retry_delay }: IndexTopics,
  requests: IndexRequest[],
): Promise<Map<IndexRequest, string>> {
  const reasons = new Map<IndexRequest, string>();
  for (let made = 0, left = requests; left.length > 0; made++) {
    if (made > 0) await backOff(retry_delay, made - 1, dispatch.signal);
    const outcomes = await fulfilIndexRequests(dispatch, await dispatch.hub.catalog(), left);
    const again: IndexRequest[] = [];
    outcomes.forEach(({ failures }, at) => {
      const request = left[at]!;
      const texts = failures.map(({ pipeId, error }) => (pipeId ? `${pipeId}: ${error}` : error));
      if (failures.length === 0) reasons.delete(request);
      else reasons.set(request, texts.join(' '));
      const mayPass = failures.some((failure) => !isUnknownId(failure) && failure.code !== 'rejected');
      // Of a removal and a read, the later must still have the last word.
      const isOvertaken = again.some(({ removes = false }) => removes !== (request.removes ?? false));
      if ((mayPass && made < retries) || isOvertaken) again.push(request);
    });
    left = again;
  }
  return reasons;
}

/** Gives the reason for each message that is a dead letter. */
async function handle(
  dispatch: Dispatch,
  topics: IndexTopics,
  read: (bytes: Buffer | null, catalog: Catalog) => IndexRequest,
  messages: TopicMessage[],
): Promise<Map<TopicMessage, string>> {
  const catalog = await dispatch.hub.catalog();
  const [reasons, origins] = [new Map<TopicMessage, string>(), new Map<IndexRequest, TopicMessage>()];
  for (const message of messages) {
    try {
      origins.set(read(message.value, catalog), message);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      reasons.set(message, error.message);
    }
  }
  for (const turn of turnsOf([...origins.keys()]))
    for (const [request, reason] of await fulfil(dispatch, topics, turn))
      reasons.set(origins.get(request)!, reason);
  return reasons;
}

async function follow(
  dispatch: Dispatch,
  topics: IndexTopics,
  kind: Kind,
  onPolled: () => void,
): Promise<never> {
  const { hub, signal } = dispatch;
  const names = topics[kind]!;
  const { connection, explain } = await openSystem(hub, (await hub.catalog()).system(topics.system));
  try {
    const subscription = await Subscription.open(connection as KafkaConnection, names, signal);
    async function onMessages(messages: TopicMessage[]): Promise<void> {
      const reasons = await handle(dispatch, topics, READERS[kind], messages);
      for (const message of messages.filter((each) => reasons.has(each))) {
        await subscription.sendDeadLetter(message, reasons.get(message)!.slice(0, MAX_REASON_LENGTH));
        // The reason may quote data, and is in the log of the pipe that failed.
        const place = `Offset ${message.offset} of partition ${message.partition} in "${names.topic}"`;
        await hub.log({
          kind: 'error',
          path: LOG_PATH,
          message: `${place} went to "${names.dead_letter_topic}", with the reason.`,
        });
      }
    }
    for (;;) {
      const hadAny = await subscription.poll(MESSAGES_AT_A_TIME, onMessages);
      onPolled();
      if (!hadAny) await sleep(POLL_MS, undefined, { signal });
    }
  } catch (error) {
    throw explain(error);
  } finally {
    await connection.close();
  }
}

/** After any fault it goes on from the last commit. A fault that lasts is logged once. */
async function keepFollowing(dispatch: Dispatch, topics: IndexTopics, kind: Kind): Promise<void> {
  const { hub, signal } = dispatch;
  const { topic } = topics[kind]!;
  let [faults, logged] = [0, ''];
  const log = (entry: 'info' | 'error', message: string): void => {
    if (message !== logged) hub.log({ kind: entry, path: LOG_PATH, message }).catch(() => undefined);
    logged = message;
  };
  while (!signal.aborted) {
    await follow(dispatch, topics, kind, () => {
      faults = 0;
      log('info', `Listening to "${topic}".`);
    }).catch(async (error: Error) => {
      if (signal.aborted) return;
      log('error', `Cannot follow "${topic}", and keeps trying. ${error.message}`);
      await backOff(RECONNECT_SECONDS, faults++, signal).catch(() => undefined);
    });
  }
}

/** Serves the topics until the signal is aborted. Returns at once if another worker serves them. */
export function consumeIndexTopics(dispatch: Dispatch, topics: IndexTopics): Promise<void> {
  return takeSoleTurn(dispatch.hub.store, LOCK.indexTopics, async (lost) => {
    const signal = AbortSignal.any([dispatch.signal, lost]);
    const kinds = (['requests', 'analyses'] as const).filter((kind) => topics[kind]);
    await Promise.all(kinds.map((kind) => keepFollowing({ ...dispatch, signal }, topics, kind)));
  });
}
