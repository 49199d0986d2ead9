import { cp, readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { Admin, Consumer, Producer } from '@platformatic/kafka';
import { connectors } from '@tahini/connectors';
import { ROLE } from '@tahini/policy';
import { createFolder, eventually, INSTALL_MS, startHub, startKafka } from '@tahini/testing';
import { read } from '../../libs/connectors/test/harness';
import { callerWith, tokenHolder } from '../access/callers';
import { analysis, file, serveSong } from './song-server';

const example = fileURLToPath(new URL('../../examples/genomics', import.meta.url));
const exampleJson = async (name) => JSON.parse(await readFile(`${example}/${name}.json`, 'utf8'));
const [REQUESTS, CHANGES] = ['maestro_index_requests', 'song-analysis'];
const GROUPS = { [REQUESTS]: 'requestsConsumerGrp', [CHANGES]: 'songConsumerGrp' };

/** The example as it is, but for its addresses, its nightly reads and the waits between retries. Each test goes on where the one before ended. */
export function genomicsSuite(server) {
  let song, kafka, project, hub, producer, north, south, files, analyses;
  const clients = [];

  beforeAll(async () => {
    [north, south] = [await exampleJson('data/north'), await exampleJson('data/south')];
    [files, analyses] = ['files', 'analyses'].map(server().newName);
    [song, kafka, project] = await Promise.all([serveSong({ north, south }), startKafka(), createFolder()]);
    await cp(example, project.path, { recursive: true });
    const quick = async (code) => ({ ...(await exampleJson(`systems/${code}.conf`)), retry_delay: 0 });
    const unscheduled = async (code) => ({
      ...(await exampleJson(`pipes/${code}-analyses.conf`)),
      pump: { cron_expression: '0 3 1 1 ? 2099' },
    });
    await project.write({
      'pipes/north-analyses.conf.json': await unscheduled('north'),
      'pipes/south-analyses.conf.json': await unscheduled('south'),
      'systems/north.conf.json': await quick('north'),
      'systems/south.conf.json': await quick('south'),
      'test-env.json': {
        ...(await exampleJson('test-env')),
        'song-url': song.url,
        'search-url': server().url,
        'file-index': files,
        'analysis-index': analyses,
        'kafka-brokers': kafka.address,
        'index-requests': { system: 'events', retries: 1, retry_delay: 0 },
      },
    });
    const settings = { clientId: 'test', bootstrapBrokers: [kafka.address], retries: 100, retryDelay: 200 };
    const admin = new Admin(settings);
    producer = new Producer(settings);
    clients.push(
      admin,
      producer,
      ...Object.values(GROUPS).map((groupId) => new Consumer({ ...settings, groupId })),
    );
    [hub] = await Promise.all([
      startHub({ project: project.path }),
      admin.createTopics({ topics: [REQUESTS, CHANGES], partitions: 2 }),
    ]);
  }, INSTALL_MS);

  afterAll(async () => {
    await Promise.all([...clients.map((client) => client.close()), hub?.[Symbol.asyncDispose]()]);
    await Promise.all([song, kafka, project].map((each) => each?.[Symbol.asyncDispose]()));
  });

  const index = (path, method = 'POST') => hub.request(method, `/index/repository/${path}`, {});
  const result = (indexName, failingIds = {}) => ({
    indexName,
    successful: Object.keys(failingIds).length === 0,
    failureData: { failingIds },
  });
  const both = (failingIds?) =>
    expect.arrayContaining([result(files, failingIds), result(analyses, failingIds)]);
  /** Each document's id, with the codes of its repositories. */
  const held = async (name) =>
    Object.fromEntries(
      (await server().documents(name)).map(({ _id, repositories }) => [
        _id,
        repositories.map(({ code }) => code).join(),
      ]),
    );
  const find = (repository, id) => repository.find(({ analysisId }) => analysisId === id);

  const send = (topic, ...values) =>
    producer.send({
      messages: values.map((value) => ({
        topic,
        partition: 1,
        key: Buffer.from('key'),
        value: Buffer.from(typeof value === 'string' ? value : JSON.stringify(value)),
      })),
    });
  async function committed(topic) {
    const client = clients.find(({ groupId }) => groupId === GROUPS[topic]);
    return Number(
      (await client.listCommittedOffsets({ topics: [{ topic, partitions: [1] }] })).get(topic)[1],
    );
  }
  const seeCommitted = (topic, count) =>
    eventually(async () => expect(await committed(topic)).toBe(count), 50_000);
  const deadLetters = (topic) =>
    read(
      connectors.sources.find(({ type }) => type === 'kafka'),
      { topic, value_deserializer: 'string' },
      { system: { type: 'system:kafka', bootstrap_servers: kafka.address } },
    );

  test('both repositories are in the indexes when their requests are answered', async () => {
    expect(await index('south/study/OLIVE-ES')).toMatchObject({ status: 201, body: both() });
    expect(await held(files)).toEqual({ F61: 'south' });
    const replies = await Promise.all([index('NORTH'), index('south')]);
    for (const reply of replies)
      expect([reply.status, reply.body]).toEqual([
        201,
        { [files]: result(files), [analyses]: result(analyses) },
      ]);
    expect(await held(files)).toEqual({ F11: 'north', F21: 'north,south', F41: 'north', F61: 'south' });
    expect(await held(analyses)).toEqual({
      'birch-1': 'north',
      'birch-2': 'north,south',
      'rowan-1': 'north',
      'olive-1': 'south',
    });
    const query = {
      nested: {
        path: 'donors.specimens',
        query: { term: { 'donors.specimens.specimen_type': 'Primary tumour' } },
      },
    };
    expect((await server().call('POST', `${files}/_count`, { query })).count).toBe(2);
  });

  test("one study's failure leaves the others indexed, and deletes nothing of its own", async () => {
    find(north, 'birch-3').analysisState = 'PUBLISHED';
    find(north, 'birch-1').analysisState = find(north, 'rowan-1').analysisState = 'SUPPRESSED';
    song.trouble = (path) => path.includes('ROWAN') && 500;
    const { status, body, headers } = await index('north');
    expect([status, Object.values(body)]).toEqual([502, both({ studyId: ['ROWAN-NO'] })]);
    expect(headers.get('x-failure-reason')).toMatch(/north-analyses: .*500/);
    expect(Object.keys(await held(files))).toEqual(['F21', 'F31', 'F41', 'F61']);

    song.trouble = () => 500;
    expect(await index('north')).toMatchObject({
      status: 502,
      body: { ALL: result('ALL', { repoCode: ['north'] }) },
    });
    expect(await index('north/study/BIRCH-NO/analysis/birch-2', 'DELETE')).toMatchObject({
      status: 200,
      body: both(),
    });
    song.trouble = undefined;
    expect(await index('north/study/ROWAN-NO')).toMatchObject({ status: 201, body: both() });
    expect(await held(files)).toEqual({ F21: 'south', F31: 'north', F61: 'south' });
  });

  test('unknown ids get 404, and a request needs the right to run the pipes', async () => {
    const replies = await Promise.all(
      [
        'west',
        'north/study/NONE',
        'north/study/ROWAN-NO/analysis/birch-3',
        'north/study/BIRCH-NO/analysis/birch-2',
      ].map((path) => index(path)),
    );
    expect(replies.map(({ status, body }) => [status, body])).toEqual([
      [404, { ALL: result('ALL', { repoCode: ['west'] }) }],
      [404, both({ studyId: ['NONE'] })],
      [404, both({ analysisId: ['birch-3'] })],
      [201, both()],
    ]);
    const callers = [
      callerWith(hub, {}),
      await tokenHolder(hub, ROLE.viewer),
      await tokenHolder(hub, ROLE.operator),
    ];
    const answers = await Promise.all(
      callers.map((caller) => caller.request('POST', '/index/repository/south/study/OLIVE-ES')),
    );
    expect(answers.map(({ status }) => status)).toEqual([401, 403, 201]);
  });

  test('an analysis whose document the index refuses is named, and holds up no other', async () => {
    const bad = analysis('olive-2', 'OLIVE-ES', { files: [file('F71', 'x.bam', { fileSize: 'large' })] });
    south.push(bad, analysis('olive-3', 'OLIVE-ES'));
    expect(await index('south/study/OLIVE-ES')).toMatchObject({
      status: 502,
      body: both({ analysisId: ['olive-2'] }),
    });
    expect(Object.keys(await held(files))).toContain('olive-3f');
    expect((await index('south/study/OLIVE-ES/analysis/olive-1')).status).toBe(201);
    bad.analysisState = find(south, 'olive-3').analysisState = 'SUPPRESSED';
    expect((await index('south/study/OLIVE-ES')).status).toBe(201);
  });

  test('/convert gives file documents in camel case', async () => {
    const convert = (repoCode) =>
      hub.request('POST', '/convert', {
        repoCode,
        analyses: [{ ...find(north, 'birch-2'), lab_note: '~f1' }],
      });
    const document = {
      objectId: 'F21',
      analysis: { analysisId: 'birch-2', lab_note: '~f1' },
      file: { indexFile: { fileType: 'TBI' } },
      repositories: [{ code: 'south' }],
    };
    expect(await convert('South')).toMatchObject({ status: 201, body: { 'birch-2': [document] } });
    expect(await convert('west')).toMatchObject({ status: 404, body: { details: 'uri=/convert' } });
  });

  test('a slice can be run through GraphQL and the pump', async () => {
    const form = new URLSearchParams({ operation: 'start-slice', 'slice.study': 'NONE' });
    expect((await hub.request('POST', '/api/pipes/south-analyses/pump', form)).status).toBe(200);
    await hub.query(
      'mutation { removeSlice(pipeId: "north-analyses", slice: [{key: "study", value: "BIRCH-NO"}]) { id } }',
    );
    await eventually(async () => expect(Object.values(await held(files))).toEqual(['south', 'south']));
    await hub.query(
      'mutation { startSlice(pipeId: "north-analyses", slice: [{key: "study", value: "BIRCH-NO"}]) { id } }',
    );
    await eventually(async () =>
      expect(await held(files)).toEqual({ F21: 'north,south', F31: 'north', F61: 'south' }),
    );
    const values = [{ key: 'study', value: 'NONE' }];
    const fields = 'isSliced slices { values { key value } } failedSlices { values { key value } errorCode }';
    await eventually(async () =>
      expect(
        (await hub.query(`{ pipe(id: "south-analyses") { runs(first: 1) { ${fields} } } }`)).pipe.runs,
      ).toEqual([
        { isSliced: true, slices: [{ values }], failedSlices: [{ values, errorCode: 'unknown-to-song' }] },
      ]),
    );
  });

  test('messages index and remove, and a bad one goes to the dead letters and blocks nothing', async () => {
    for (const id of ['birch-1', 'rowan-1']) find(north, id).analysisState = 'PUBLISHED';
    // As many as the source gives up after, so that only a second attempt at the message gets through.
    const outage = [503, 503, 503, 503];
    song.trouble = (path) => (path.includes('OLIVE') ? 500 : path.includes('ROWAN') && outage.shift());
    const birch = { songServerId: 'north', studyId: 'BIRCH-NO' };
    await send(
      REQUESTS,
      'not JSON',
      { repositoryCode: 'north', analysisId: 'birch-1' },
      { repositoryCode: 'west' },
      { repositoryCode: 'south', studyId: 'OLIVE-ES' },
      { repositoryCode: 'north', studyId: 'ROWAN-NO' },
      { value: { repositoryCode: 'south', studyId: 'BIRCH-NO', analysisId: 'birch-2', remove: true } },
    );
    await send(
      CHANGES,
      { ...birch, analysisId: 'birch-1', state: 'PUBLISHED', analysis: { files: [] } },
      { ...birch, analysisId: 'birch-3' },
      { value: { ...birch, analysisId: 'birch-3', state: 'UNPUBLISHED' } },
      { songServerId: 'north', studyId: 'TRIAL-NO', analysisId: 'trial-1', state: 'PUBLISHED' },
    );
    await Promise.all([seeCommitted(REQUESTS, 6), seeCommitted(CHANGES, 4)]);

    expect(await held(files)).toEqual({ F11: 'north', F21: 'north', F41: 'north', F61: 'south' });
    const letters = await deadLetters('maestro_index_requests_dlq');
    expect(letters[0]).toMatchObject({
      key: 'key',
      value: 'not JSON',
      headers: { 'x-original-offset': '0' },
    });
    expect(letters.map(({ headers }) => headers['x-exception-message'])).toEqual(
      [/not JSON/, /needs a "studyId"/, /no repository "west"/, /south-analyses: .*500/].map((text) =>
        expect.stringMatching(text),
      ),
    );
    expect(await deadLetters('maestro_song_analysis_dlq')).toMatchObject([
      { headers: { 'x-exception-message': '"state" is missing, or is not text.' } },
    ]);
  });

  test('a message whose work is cut off is not committed, and is done when the hub is back', async () => {
    let isAsked = false;
    song.trouble = () => new Promise(() => (isAsked = true));
    await send(REQUESTS, { repositoryCode: 'south' });
    await eventually(() => expect(isAsked).toBe(true));
    // After a kill, the pipe is held until its lease runs out.
    await hub.stop(process.env.TAHINI_TEST_ROUNDS ? 'SIGKILL' : 'SIGTERM');
    expect(await committed(REQUESTS)).toBe(6);
    song.trouble = undefined;
    await hub.start();
    await seeCommitted(REQUESTS, 7);
    expect((await held(files)).F21).toBe('north,south');
    expect(await deadLetters('maestro_index_requests_dlq')).toHaveLength(4);
  }, 180_000);

  if (process.env.TAHINI_TEST_ROUNDS)
    test('the topics are followed again after Kafka has been killed', async () => {
      await kafka.restart();
      const removal = {
        repositoryCode: 'south',
        studyId: 'BIRCH-NO',
        analysisId: 'birch-2',
        removeAnalysis: true,
      };
      await eventually(() => send(REQUESTS, removal), 90_000);
      await eventually(async () => expect((await held(files)).F21).toBe('north'), 120_000);
    }, 180_000);
}
