import { Bytes, type Entity, isDict, type Value } from '@tahini/entity';
import { defineSink, Problem, z } from '@tahini/sdk';
import type { KafkaConnection } from './connection';
import { isPassing, isUnknownTopic } from './failures';
import { serializerOf, serializers } from './formats';

const options = z.object({
  topic: z.string().min(1).describe('The topic to write to. It is created if the cluster allows that.'),
  key_serializer: z.enum(serializers).default('string').describe('The format of the keys.'),
  value_serializer: z.enum(serializers).default('json').describe('The format of the values.'),
  strategy: z
    .enum(['key-value', 'value'])
    .default('key-value')
    .describe(
      "With `key-value` a message is made of the entity's `key`, `value` and any `headers`. With `value` it is the whole entity, with `_id` as the key.",
    ),
  delivery_timeout_ms: z
    .number()
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .default(120_000)
    .describe('How long to keep trying until the brokers confirm a request.'),
});

interface Outgoing {
  topic: string;
  key?: Buffer;
  value?: Buffer;
  headers: Map<Buffer, Buffer>;
}

/** Half of what a broker takes for one partition at a time, by default. */
const requestBytes = 512 * 1024;
const framingBytes = 16;
const allReplicas = -1;
/** They take 5 s or so. They are counted, since one slow answer could use up a time. */
const topicCreationTries = 8;

function partsOf(entity: Entity, strategy: string): { key: Value; value: Value; headers?: Value } {
  if (strategy === 'value') return { key: entity._id ?? null, value: entity };
  // A deleted entity often has nothing but its id.
  const { key, value, headers }: Partial<Entity> =
    entity._deleted === true ? { key: entity._id, value: null, ...entity } : entity;
  if (key !== undefined && value !== undefined) return { key, value, headers };
  throw new Problem('unfit-entity', {
    problem: `The entity has no "${key === undefined ? 'key' : 'value'}".`,
    remedy: 'Add it in a transform, or set the sink\'s "strategy" to "value".',
  });
}

function headersOf(headers: Value = null): Outgoing['headers'] {
  const unfit = (): Problem =>
    new Problem('unfit-entity', { problem: '"headers" must be a dict of strings or bytes.' });
  if (headers !== null && !isDict(headers)) throw unfit();
  const bytesOf = (value: Value): Buffer | null => {
    if (value instanceof Bytes) return Buffer.from(value.text, 'base64');
    if (value !== null && typeof value !== 'string') throw unfit();
    return value === null ? null : Buffer.from(value);
  };
  // Kafka and the driver take a header with no value, though the driver's types do not.
  return new Map(Object.entries(headers ?? {}).map(([name, value]) => [Buffer.from(name), bytesOf(value)!]));
}

function* requestsOf(messages: Outgoing[]): Generator<Outgoing[]> {
  let [request, bytes]: [Outgoing[], number] = [[], 0];
  for (const message of messages) {
    const parts = [message.key, message.value, ...[...message.headers].flat()];
    const size = parts.reduce((sum, part) => sum + (part?.length ?? 0) + framingBytes, 0);
    if (request.length > 0 && bytes + size > requestBytes) {
      yield request;
      [request, bytes] = [[], 0];
    }
    request.push(message);
    bytes += size;
  }
  if (request.length > 0) yield request;
}

export const kafkaSink = defineSink({
  type: 'kafka',
  summary: 'Writes a message to a Kafka topic for each entity.',
  systems: ['system:kafka'],
  needsSystem: true,
  notes: [
    "A batch counts as sent once all in-sync replicas have it. After a failure a message may be written twice. A key goes to the partition that Kafka's Java client would choose.",
    'A null `value` makes a message with no value, which deletes its key from a compacted topic. So does a deleted entity that has no `value`. With the `value` strategy, a deleted entity is written with `"_deleted": true`.',
    'JSON is written as transit JSON. `confluent_schema_json` puts before it the id of the latest schema of the subject `TOPIC-key` or `TOPIC-value`. It does not check the value against that schema.',
  ],
  config: options,
  example: { topic: 'orders', strategy: 'value' },
  async open(config, { system, signal }) {
    const { topic, strategy, delivery_timeout_ms: milliseconds } = config;
    const cluster = system as KafkaConnection;
    const writeKey = await serializerOf(config.key_serializer, `${topic}-key`, cluster, signal);
    const writeValue = await serializerOf(config.value_serializer, `${topic}-value`, cluster, signal);
    const producer = await cluster.producer();

    function messageOf(entity: Entity): Outgoing {
      const { key, value, headers } = partsOf(entity, strategy);
      return {
        topic,
        key: key === null ? undefined : writeKey(key),
        value: value === null ? undefined : writeValue(value),
        headers: headersOf(headers),
      };
    }

    // A batch that fails at one request is given again, with the entities of the requests before it.
    const written = new WeakSet<Entity>();

    return {
      async send(entities) {
        const waiting = entities.filter((entity) => !written.has(entity));
        for (const messages of requestsOf(waiting.map(messageOf))) {
          let triesLeft = topicCreationTries;
          await cluster.persist(
            () => producer.send({ messages, acks: allReplicas, autocreateTopics: true }),
            {
              milliseconds,
              signal,
              isWorthRetrying: (error) => isPassing(error) || (isUnknownTopic(error) && triesLeft-- > 0),
            },
          );
          for (const entity of waiting.splice(0, messages.length)) written.add(entity);
        }
        for (const entity of entities) written.delete(entity);
      },
    };
  },
});
