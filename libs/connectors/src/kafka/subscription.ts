import type { Consumer, Producer } from '@platformatic/kafka';
import { Problem } from '@tahini/sdk';
import type { KafkaConnection } from './connection';
import { isPassing, isUnknownTopic } from './failures';
import { type Message, Topic } from './topic';

const PATIENCE_MS = 30_000;
const ALL_REPLICAS = -1;

export interface TopicMessage extends Message {
  partition: number;
}

interface Names {
  topic: string;
  group: string;
  dead_letter_topic: string;
}

/**
 * Reads a topic from the offsets of a consumer group, and commits there. It is no member of the group, so the caller
 * sees to it that one reads at a time, and Kafka refuses its commits while the group has members.
 */
export class Subscription {
  /** By partition, the offset to read next. */
  private readonly offsets = new Map<number, bigint>();
  private readonly topic: Topic;
  private producer?: Producer;

  private constructor(
    private readonly cluster: KafkaConnection,
    private readonly client: Consumer,
    private readonly names: Names,
    private readonly signal: AbortSignal,
  ) {
    this.topic = new Topic(names.topic, cluster, client, signal);
  }

  static async open(cluster: KafkaConnection, names: Names, signal: AbortSignal): Promise<Subscription> {
    const client = await cluster.consumer(names.group);
    // What Kafka takes for a client that has chosen its own partitions.
    [client.generationId, client.memberId] = [-1, ''];
    return new Subscription(cluster, client, names, signal);
  }

  /**
   * Gives `handle` the next messages of each partition, in their order, and commits them when it has returned. Gives
   * whether there were any. A topic that does not exist yet has none.
   */
  async poll(limit: number, handle: (messages: TopicMessage[]) => Promise<void>): Promise<boolean> {
    const extent = await this.topic.extent().catch((error: unknown) => {
      if (!(error instanceof Problem) || !error.problem.includes('Unknown topic')) throw error;
    });
    if (!extent) return false;
    if (this.offsets.size !== extent.ends.length) await this.resume(extent.starts);
    const [batch, nexts] = [[] as TopicMessage[], new Map<number, bigint>()];
    const behind = [...this.offsets].filter(([partition, offset]) => offset !== extent.ends[partition]);
    const share = Math.ceil(limit / behind.length);
    for (const [partition, offset] of behind) {
      const [start, end] = [extent.starts[partition]!, extent.ends[partition]!];
      // Kafka has removed what was not read, or the topic was made anew.
      const from = offset < start || offset > end ? start : offset;
      const { messages, next } =
        from < end ? await this.topic.fetch(partition, from) : { messages: [], next: from };
      for (const message of messages.slice(0, share)) batch.push({ ...message, partition });
      nexts.set(partition, messages[share]?.offset ?? next);
    }
    if (batch.length > 0) await handle(batch);
    await this.commit(nexts);
    return batch.length > 0;
  }

  /** The message as it came, with headers that tell where it was and what went wrong. */
  async sendDeadLetter(
    { key, value, headers, partition, offset }: TopicMessage,
    reason: string,
  ): Promise<void> {
    const { topic, dead_letter_topic: target } = this.names;
    const added = Object.entries({
      'x-exception-message': reason,
      'x-original-topic': topic,
      'x-original-partition': partition,
      'x-original-offset': offset,
    }).map(([name, text]) => [Buffer.from(name), Buffer.from(String(text))]);
    const producer = (this.producer ??= await this.cluster.producer());
    const send = (
      content: { key?: Buffer; value?: Buffer },
      pairs: (Buffer | null)[][],
    ): Promise<unknown> => {
      const message = { ...content, topic: target, headers: new Map(pairs as [Buffer, Buffer][]) };
      return this.persist(() =>
        producer.send({ messages: [message], acks: ALL_REPLICAS, autocreateTopics: true }),
      );
    };
    await send({ key: key ?? undefined, value: value ?? undefined }, [...headers, ...added]).catch(
      (error: unknown) => {
        // A message that is too large for that topic must not hold up the rest. The headers still lead to it.
        if (error instanceof Problem && error.kind === 'invalid') return send({}, added);
        throw error;
      },
    );
  }

  /** A group that has committed nothing starts at the beginning. The commit shows that the group is free. */
  private async resume(starts: readonly bigint[]): Promise<void> {
    const { topic } = this.names;
    const topics = [{ topic, partitions: [...starts.keys()] }];
    const committed =
      (await this.persist(() => this.client.listCommittedOffsets({ topics }))).get(topic) ?? [];
    const offsets = starts.map((start, partition) =>
      (committed[partition] ?? -1n) < 0n ? start : committed[partition]!,
    );
    this.offsets.clear();
    await this.commit(new Map(offsets.entries()));
  }

  private async commit(nexts: ReadonlyMap<number, bigint>): Promise<void> {
    const { topic, group } = this.names;
    const offsets = Array.from(nexts, ([partition, offset]) => ({
      topic,
      partition,
      offset,
      leaderEpoch: -1,
    }));
    if (offsets.length === 0) return;
    await this.persist(() => this.client.commit({ offsets })).catch((error: unknown) => {
      if (!(error instanceof Problem) || !/UNKNOWN_MEMBER_ID|ILLEGAL_GENERATION/.test(error.problem))
        throw error;
      throw new Problem('group-in-use', {
        kind: 'conflict',
        problem: `The consumer group "${group}" has other members.`,
        remedy: 'Stop Maestro, or choose another "group".',
      });
    });
    for (const [partition, offset] of nexts) this.offsets.set(partition, offset);
  }

  private persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
    return this.cluster.persist(attempt, {
      milliseconds: PATIENCE_MS,
      signal: this.signal,
      isWorthRetrying: (error) => isPassing(error) || isUnknownTopic(error),
    });
  }
}
