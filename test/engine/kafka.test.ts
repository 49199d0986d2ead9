import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Admin } from '@platformatic/kafka';
import { connectors } from '@tahini/connectors';
import { Bytes, decode, encode } from '@tahini/entity';
import { dataset, embedded, eventually, INSTALL_MS, pipe, startKafka } from '@tahini/testing';
import avro from 'avsc';
import { batchesOf, connect, problemOf, read, send, serve } from '../../libs/connectors/test/harness';
import { numbered, openHub } from './open-hub';

const kafkaSink = connectors.sinks.find(({ type }) => type === 'kafka');
const kafkaSource = connectors.sources.find(({ type }) => type === 'kafka');
let kafka, admin, system, java, replies;

beforeAll(async () => {
  kafka = await startKafka();
  system = { type: 'system:kafka', bootstrap_servers: kafka.address };
  admin = new Admin({
    clientId: 'test',
    bootstrapBrokers: [kafka.address],
    retries: 100,
    retryDelay: 200,
    timeout: 30_000,
  });
  const source = fileURLToPath(new URL('../../libs/connectors/test/KafkaWriter.java', import.meta.url));
  java = spawn(kafka.java[0], [...kafka.java.slice(1), source, kafka.address], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  replies = createInterface(java.stdout)[Symbol.asyncIterator]();
  await tell('plain', 'open');
}, INSTALL_MS);

afterAll(async () => {
  java?.kill('SIGKILL');
  await admin?.close();
  await kafka?.[Symbol.asyncDispose]();
});

/** Has a producer of Kafka's own client do something. */
async function tell(producer, ...words) {
  java.stdin.write(`${[producer, ...words.flat(2)].join('\t')}\n`);
  expect((await replies.next()).value).toBe('done');
}

async function createTopic(topic, partitions = 1, settings = {}) {
  const configs = Object.entries(settings).map(([name, value]) => ({ name, value }));
  await admin.createTopics({ topics: [topic], partitions, replicas: 1, configs });
  // The broker learns of it later, and may still have a deleted topic of that name.
  await eventually(async () => expect((await run(topic)).ids).toEqual([]));
}

/** One run of the source, with where the next would go on. */
async function run(topic, since?, config = {}) {
  let next;
  const entities = await read(
    kafkaSource,
    { topic, ...config },
    { system, since, resumeFrom: (at) => (next = at) },
  );
  return { entities, ids: entities.map(({ _id }) => _id), since: next };
}

const pairs = (count, first = 0) =>
  Array.from({ length: count }, (_, n) => [`k${first + n}`, String(first + n)]);
const keys = (count, first = 0) => pairs(count, first).map(([key]) => key);
const write = (topic, entities, config = {}) => send(kafkaSink, { topic, ...config }, [entities], { system });
const signal = new AbortController().signal;

describe('the source', () => {
  test('gives each message once, wherever in its partitions a run breaks off', async () => {
    await createTopic('spread', 3);
    await tell('plain', 'send', 'spread', pairs(30));
    const { entities, ids, since } = await run('spread');
    expect(ids.toSorted()).toEqual(keys(30).sort());
    expect(new Set(entities.map(({ partition }) => partition)).size).toBe(3);
    for (const [at, { _updated }] of entities.entries()) {
      expect((await run('spread', _updated)).ids).toEqual(ids.slice(at + 1));
    }

    await tell('plain', 'send', 'spread', pairs(5, 30));
    expect((await run('spread', since)).ids.sort()).toEqual(keys(5, 30));
  });

  test('can start at the end, and then misses nothing, not in a new partition either', async () => {
    await createTopic('late', 2);
    await tell('plain', 'send', 'late', pairs(10));
    const config = { seek_to_beginning: false };
    const first = await run('late', undefined, config);
    expect(first.ids).toEqual([]);

    await admin.createPartitions({ topics: [{ name: 'late', count: 4, assignments: null }] });
    await eventually(() => run('late', undefined, { partitions: [3] }));
    await write(
      'late',
      keys(20, 10).map((key) => ({ key, value: 1 })),
    );
    const { ids, entities } = await run('late', first.since, config);
    expect(ids.sort()).toEqual(keys(20, 10));
    expect(entities.some(({ partition }) => partition === 3)).toBe(true);
  });

  test('leaves out aborted transactions, and waits for open ones', async () => {
    await createTopic('ledger');
    for (const name of ['a', 'b']) await tell(name, 'open', 'transactional.id', name);
    const transact = async (name, messages, end?) => {
      await tell(name, 'begin');
      await tell(name, 'send', 'ledger', messages);
      if (end) await tell(name, end);
    };
    await transact('a', ['aborted-1', '1'], 'abort');
    await transact('a', ['committed-1', '1'], 'commit');
    await transact('a', ['aborted-2', '1'], 'abort');
    // It takes several responses, so its marker is not in the one that it starts in.
    await transact(
      'a',
      keys(30).map((key) => [key, `"${'x'.repeat(100_000)}"`]),
    );
    await transact('b', ['committed-2', '1'], 'commit');
    await tell('a', 'abort');
    await transact('a', ['open', '1']);
    await tell('plain', 'send', 'ledger', 'behind', '1');

    await eventually(async () => expect((await run('ledger')).ids).toEqual(['committed-1', 'committed-2']));
    const { since, entities } = await run('ledger');
    expect((await run('ledger', entities[1]._updated)).ids).toEqual([]);
    await tell('a', 'commit');
    await eventually(async () => expect((await run('ledger', since)).ids).toEqual(['open', 'behind']));
  });

  test('reads over the gaps of a compacted topic, and a message with no value can delete', async () => {
    const settings = { 'cleanup.policy': 'compact', 'segment.ms': '1', 'min.cleanable.dirty.ratio': '0' };
    await createTopic('compact', 1, settings);
    await tell('plain', 'send', 'compact', ['a', '{"n":1}', 'b', '{"n":1}', 'c', '{"n":1}']);
    const { entities } = await run('compact');
    await tell('plain', 'send', 'compact', ['b', '{"n":2}', 'c', '-']);
    await eventually(async () => {
      await tell('plain', 'send', 'compact', ['z', '{}']);
      expect((await run('compact')).ids.filter((id) => id !== 'z')).toEqual(['a', 'b', 'c']);
    });
    const after = await run('compact', entities[0]._updated, { strategy: 'value' });
    expect(after.entities.slice(0, 2)).toMatchObject([
      { _id: 'b', n: 2 },
      { _id: 'c', _deleted: true },
    ]);
  });

  test.each(['gzip', 'snappy', 'lz4', 'zstd'])('reads what Java compressed with %s', async (codec) => {
    await createTopic(codec);
    await tell(codec, 'open', 'compression.type', codec, 'batch.size', '500000', 'linger.ms', '5000');
    const text = 'blåbær '.repeat(50);
    await tell(
      codec,
      'send',
      codec,
      keys(1500).map((key) => [key, `"${key} ${text}"`]),
    );
    expect((await run(codec)).entities.map(({ value }) => value)).toEqual(
      keys(1500).map((key) => `${key} ${text}`),
    );
  });

  test('says so when messages were removed unread, and reads a topic that was made anew', async () => {
    await createTopic('brief');
    await tell('plain', 'send', 'brief', pairs(2));
    const { since } = await run('brief');
    await tell('plain', 'send', 'brief', pairs(4, 2));
    await admin.deleteRecords({ topics: [{ name: 'brief', partitions: [{ partition: 0, offset: 4n }] }] });
    const { problem, remedy } = await problemOf(run('brief', since));
    expect(problem).toBe('Kafka removed offsets 2 to 3 of partition 0 before they were read.');
    expect((await run('brief', /"(.*)"/.exec(remedy)[1])).ids).toEqual(['k4', 'k5']);
    expect((await run('brief', '0:5')).ids).toEqual(['k5']);

    await admin.deleteTopics({ topics: ['brief'] });
    await eventually(() => createTopic('brief'));
    await write(
      'brief',
      keys(3).map((key) => ({ key, value: 1 })),
    );
    expect((await run('brief', since)).ids).toEqual(keys(3));
  });

  test('names a message that it cannot read, or keeps its bytes', async () => {
    await createTopic('mixed');
    const bad = Bytes.of(Uint8Array.of(255, 1));
    await write(
      'mixed',
      [
        { key: 'a', value: '{' },
        { key: bad, value: '1' },
      ],
      { key_serializer: 'bytes', value_serializer: 'string' },
    );
    expect((await problemOf(run('mixed'))).problem).toMatch(
      /^The value at offset 0 of partition 0 .* "json"/,
    );
    const [first, second] = (await run('mixed', undefined, { strict: false })).entities;
    expect(first).toMatchObject({ _id: 'a', invalid_value: Bytes.of(Buffer.from('{')) });
    expect([second._id, second.invalid_key, second.value]).toEqual([undefined, bad, 1]);
    expect((await problemOf(run('mixed', undefined, { partitions: [1] }))).code).toBe('unknown-partition');
    expect((await problemOf(run('misspelt'))).message).toMatch(/Unknown topic misspelt.*Check "topic"/);
  });

  test('delivers the messages before one that it cannot read', async () => {
    await createTopic('poison');
    await tell('plain', 'send', 'poison', ['good', '1', 'bad', '{']);
    const batches = batchesOf(kafkaSource, { topic: 'poison' }, { system });
    expect((await batches.next()).value).toMatchObject([{ _id: 'good' }]);
    expect((await problemOf(batches.next())).code).toBe('unreadable-message');
  });

  test('ends at what was there when it began, unless it is told to wait, and can be stopped', async () => {
    await createTopic('busy');
    await tell('plain', 'send', 'busy', pairs(1));
    const stopping = new AbortController();
    const plain = batchesOf(kafkaSource, { topic: 'busy' }, { system });
    const waiting = batchesOf(
      kafkaSource,
      { topic: 'busy', consumer_timeout_ms: 600_000 },
      { system, signal: stopping.signal },
    );
    await Promise.all([plain.next(), waiting.next()]);
    await tell('plain', 'send', 'busy', pairs(1, 1));
    expect((await plain.next()).done).toBe(true);
    expect((await waiting.next()).value).toMatchObject([{ _id: 'k1' }]);
    setTimeout(() => stopping.abort(), 50);
    await expect(waiting.next()).rejects.toMatchObject({ name: 'AbortError' });
  });
});

describe('the sink', () => {
  test('writes keys, values and headers that read back the same', async () => {
    const entity =
      decode(`{"key": "ø", "value": {"big": 9007199254740993, "sum": "~f1.50", "at": "~t2024-02-29T01:02:03.000000004Z"},
      "headers": {"text": "blå", "raw": "~b/wE=", "none": null}}`);
    const before = Date.now();
    await write('made-on-demand', [entity, { _id: 'gone', _deleted: true }, { key: null, value: [] }]);
    const [first, ...rest] = (await run('made-on-demand')).entities;
    expect(first).toEqual({
      ...entity,
      _id: 'ø',
      partition: 0,
      offset: 0,
      timestamp: expect.any(Number),
      _updated: expect.any(String),
    });
    expect(first.timestamp).toBeGreaterThanOrEqual(before);
    expect(rest.map(({ _id, value }) => [_id, value])).toEqual([
      ['gone', null],
      [undefined, []],
    ]);
  });

  test("puts a key in the partition where Kafka's own client puts it", async () => {
    await createTopic('shared', 7);
    const all = [...keys(40), 'blåbær', 'a longer key than four bytes ✓'];
    await tell(
      'plain',
      'send',
      'shared',
      all.map((key) => [key, '1']),
    );
    await write(
      'shared',
      all.map((key) => ({ key, value: 2 })),
    );
    const { entities } = await run('shared');
    const places = (value) =>
      Object.fromEntries(
        entities.filter((each) => each.value === value).map(({ key, partition }) => [key, partition]),
      );
    expect(Object.keys(places(2))).toHaveLength(42);
    expect(places(2)).toEqual(places(1));
  });

  test('splits a batch that is too large, and blames only an entity that is', async () => {
    await createTopic('large');
    await write(
      'large',
      keys(1000).map((key) => ({ key, value: 'x'.repeat(3000) })),
    );
    expect((await run('large')).ids).toEqual(keys(1000));
    const refusal = await problemOf(write('large', [{ key: 'a', value: 'x'.repeat(2_000_000) }]));
    expect(refusal).toMatchObject({ kind: 'invalid', remedy: expect.stringContaining('max.message.bytes') });
    expect((await problemOf(write('large', [{ _id: 'a' }]))).problem).toBe('The entity has no "key".');
  });

  test('writes the messages before a refused one once, though their batch is halved', async () => {
    await createTopic('halved');
    const entities = keys(8).map((key, n) => ({ _id: key, key, value: 'x'.repeat(n === 7 ? 2_000_000 : 1) }));
    await using hub = await openHub(
      { _id: 'kafka', ...system },
      pipe('out', embedded(...entities), { sink: { type: 'kafka', system: 'kafka', topic: 'halved' } }),
    );

    expect((await hub.run('out')).counts).toMatchObject({ written: 7, failed: 1 });
    expect((await run('halved')).ids).toEqual(keys(7));
  });

  test('gives up after delivery_timeout_ms, and blames no entity', async () => {
    await using silent = await serve(() => {});
    const config = { topic: 't', delivery_timeout_ms: 300 };
    const away = { ...system, bootstrap_servers: `127.0.0.1:${silent.port}` };
    const problem = await problemOf(send(kafkaSink, config, [[{ key: 'a', value: 1 }]], { system: away }));
    expect(problem.kind).toBe('unavailable');
  });
});

describe('a schema registry', () => {
  const place = { type: 'record', name: 'geo.Place', fields: [{ name: 'depth', type: 'double' }] };
  const fields = {
    id: 'long',
    sum: { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 },
    at: ['null', { type: 'long', logicalType: 'timestamp-micros' }],
    day: { type: 'int', logicalType: 'date' },
    count: 'int',
    places: { type: 'map', values: { type: 'array', items: ['null', 'geo.Place'] } },
  };
  const ship = {
    type: 'record',
    name: 'Ship',
    fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
  };
  const routes = {
    '/subjects': ['ships-value'],
    '/schemas/ids/7': {
      schema: JSON.stringify(ship),
      references: [{ name: 'geo.Place', subject: 'place', version: 2 }],
    },
    '/subjects/place/versions/2': { id: 3, schema: JSON.stringify(place) },
    '/subjects/typed-value/versions/latest': { id: 258, schemaType: 'JSON', schema: '{}' },
  };
  const registry = ({ url }, response) =>
    response.writeHead(routes[url] ? 200 : 404).end(JSON.stringify(routes[url] ?? { error_code: 40403 }));

  test('gives Avro its types, with every digit', async () => {
    await using server = await serve(registry);
    const rest = avro.Type.forSchema([place, { ...ship, fields: ship.fields.slice(1) }], {
      wrapUnions: true,
    }).types[1].toBuffer({
      sum: Buffer.from([0xff, 0x6a]),
      at: { long: 1_709_168_523_000_004 },
      day: 19_782,
      count: 19_782,
      places: { home: [null, { 'geo.Place': { depth: 2 } }] },
    });
    // 2^53 + 1, in Avro's zigzag form.
    const id = Buffer.from('8280808080808020', 'hex');
    const values = [7, 7, 8].map((schema) =>
      Bytes.of(Buffer.concat([Buffer.of(0, 0, 0, 0, schema), id, rest])),
    );
    await write(
      'ships',
      values.map((value) => ({ key: 'a', value })),
      { value_serializer: 'bytes' },
    );

    const config = { topic: 'ships', value_deserializer: 'schema_registry_avro', strict: false };
    const login = { registry_url: server.url, registry_username: 'me', registry_password: 'pw' };
    const entities = await read(kafkaSource, config, { system: { ...system, ...login } });
    expect(encode(entities[1].value)).toBe(
      '{"id":9007199254740993,"sum":"~f-1.50","at":"~t2024-02-29T01:02:03.000004Z","day":"~t2024-02-29","count":19782,"places":{"home":[null,{"depth":2.0}]}}',
    );
    expect(entities[2].invalid_value).toEqual(values[2]);
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(
      Array(3).fill(`Basic ${btoa('me:pw')}`),
    );

    await using broken = await serve((_, response) => response.writeHead(500).end());
    const problem = await problemOf(
      read(kafkaSource, config, { system: { ...system, registry_url: broken.url } }),
    );
    expect(problem.kind).toBe('unavailable');
  });

  test("gives JSON the id of its subject's schema", async () => {
    await using server = await serve(registry);
    const context = { system: { ...system, registry_url: server.url } };
    const config = { topic: 'typed', value_serializer: 'confluent_schema_json' };
    await send(kafkaSink, config, [[{ key: 'a', value: { n: 1 } }]], context);
    const [{ value }] = (await run('typed', undefined, { value_deserializer: 'bytes' })).entities;
    expect(Buffer.from(value.bytes).toString('latin1')).toBe('\0\0\0\x01\x02{"n":1}');
    expect((await run('typed')).entities[0].value).toEqual({ n: 1 });
    expect((await problemOf(send(kafkaSink, { ...config, topic: 'other' }, [], context))).code).toBe(
      'no-schema',
    );
  });
});

test('a login goes over TLS, to a broker that is trusted', async () => {
  const { secureAddress, login, certificate } = kafka;
  const check = async (more) => {
    const account = { sasl_username: login.username, sasl_password: login.password };
    await using cluster = connect({ ...system, bootstrap_servers: secureAddress, ...account, ...more });
    return await cluster.test(signal);
  };
  const trusted = { custom_ca_pem_chain: certificate };
  expect(await check(trusted)).toMatch(/answers, with 1 broker/);
  expect(await check({ ...trusted, sasl_mechanism: 'SCRAM-SHA-512' })).toMatch(/answers/);
  expect((await problemOf(check({}))).remedy).toContain('custom_ca_pem_chain');
  const refusal = await problemOf(check({ ...trusted, sasl_password: 'not-this-one' }));
  expect(refusal.remedy).toContain('sasl_password');
  expect(refusal.message).not.toContain('not-this-one');
});

test('pipes carry a dataset through a topic, across a restart of the broker', async () => {
  await createTopic('relay', 3);
  const link = { type: 'kafka', system: 'kafka', topic: 'relay', strategy: 'value' };
  const inbound = (count) => pipe('in', embedded(...numbered(count, (n) => ({ n, pad: 'x'.repeat(1500) }))));
  await using hub = await openHub(
    { _id: 'kafka', ...system },
    inbound(2500),
    pipe('out', dataset('in'), { sink: link }),
    pipe('back', link),
  );
  const runAll = async () => {
    for (const id of ['in', 'out', 'back']) expect(await hub.run(id)).toMatchObject({ status: 'succeeded' });
    expect(await hub.live('back')).toEqual(await hub.live('in'));
  };
  await runAll();

  const reading = batchesOf(kafkaSource, { topic: 'relay' }, { system });
  let count = (await reading.next()).value.length;
  await kafka.restart();
  for await (const batch of reading) count += batch.length;
  expect(count).toBe(2500);

  await hub.save(inbound(2490));
  await runAll();
  expect(await hub.versions('back')).toHaveLength(2510);
}, 180_000);
