import { json } from 'node:stream/consumers';
import { connectors } from '@tahini/connectors';
import { recoverRuns, runPipe, startPump } from '@tahini/engine';
import { takeSoleTurn } from '@tahini/store';
import { dataset, dtl, embedded, eventually, pipe, serve } from '@tahini/testing';
import fc from 'fast-check';
import { apply } from '../../libs/connectors/test/harness';
import { openHub } from '../engine/open-hub';
import { analysis, file, sample, serveSong } from './song-server';

const transform = (type) => connectors.transforms.find((each) => each.type === type);
const $repository = { code: 'east' };

async function documentsOf(config, given) {
  const [all] = await apply(transform('song_documents'), config, [
    { ...given, _id: given.analysisId, $repository },
  ]);
  return all.filter(({ _filtered, _deleted }) => !_filtered && !_deleted);
}

describe('documents', () => {
  const given = analysis('ash-1', 'ASH', {
    analysisType: { name: 'calls', version: 4 },
    songServerId: 'east',
    updatedAt: '2025-06-01T08:00:00.999999',
    publishedAt: '2025-06-01T08:00',
    experiment: { libraryKit: 'K2' },
    workflow: { runId: 7 },
    analysis_id: 'loses',
    samples: [
      { ...sample(2, 1, 1), sampleType: 'RNA', info: { tubeColour: 'red' } },
      {
        ...sample(1),
        specimen: { specimenId: 'SP1', specimenType: 'Normal', tumourNormalDesignation: null },
        donor: { donorId: 'DO1', info: { gender: 'loses', cohort: 2 } },
      },
    ],
    files: [
      file('b', 'c.vcf.gz.tbi', { fileSize: 5, fileMd5sum: 'bb', fileType: 'X', info: { tool: 'tabix' } }),
      file('a', 'c.vcf.gz', {
        fileSize: 80,
        fileMd5sum: 'aa',
        fileType: 'VCF',
        fileAccess: 'open',
        dataType: 'Calls',
        info: { size: 1, _deleted: true },
      }),
    ],
  });
  const header = {
    analysis_id: 'ash-1',
    analysis_state: 'PUBLISHED',
    analysis_type: 'calls',
    analysis_version: 4,
    updated_at: Date.UTC(2025, 5, 1, 8, 0, 0, 999),
    published_at: Date.UTC(2025, 5, 1, 8),
    first_published_at: null,
    experiment: { libraryKit: 'K2' },
    workflow: { runId: 7 },
  };
  const none = { submitter_sample_id: null, matched_normal_submitter_sample_id: null };
  const samples = [
    { sample_id: 'SA1', sample_type: null, ...none },
    { sample_id: 'SA2', sample_type: 'RNA', tubeColour: 'red', ...none },
  ];
  const specimens = [{ specimen_id: 'SP1', specimen_type: 'Normal', samples }];
  const donors = [{ donor_id: 'DO1', submitter_donor_id: null, gender: null, cohort: 2, specimens }];
  const both = { study_id: 'ASH', donors, repositories: [$repository] };

  test('a data file gets one, with its index file, its analysis and its donors', async () => {
    const index_file = {
      object_id: 'b',
      name: 'c.vcf.gz.tbi',
      size: 5,
      md5sum: 'bb',
      data_type: null,
      file_type: 'TBI',
      tool: 'tabix',
    };
    expect(await documentsOf({ shape: 'file' }, given)).toStrictEqual([
      {
        _id: 'a',
        object_id: 'a',
        data_type: 'Calls',
        file_type: 'VCF',
        file_access: 'open',
        size: 1,
        analysis: header,
        ...both,
        file: { name: 'c.vcf.gz', size: 80, md5sum: 'aa', data_type: 'Calls', index_file, _deleted: true },
      },
    ]);
  });

  test('that of an analysis lists every file', async () => {
    const files = [
      {
        object_id: 'a',
        name: 'c.vcf.gz',
        size: 80,
        md5_sum: 'aa',
        file_type: 'VCF',
        file_access: 'open',
        data_type: 'Calls',
        _deleted: true,
      },
      {
        object_id: 'b',
        name: 'c.vcf.gz.tbi',
        size: 5,
        md5_sum: 'bb',
        file_type: 'X',
        file_access: null,
        data_type: null,
        tool: 'tabix',
      },
    ];
    expect(await documentsOf({ shape: 'analysis' }, given)).toStrictEqual([
      { _id: 'ash-1', ...header, ...both, files },
    ]);
  });

  test("a file's kind comes from the end of its name", async () => {
    const names = [
      'A.BAM',
      'A.BAM.Bai',
      'b.cram',
      'b.cram.crai',
      'c.bam',
      'c.bai',
      'd.vcf',
      'd.vcf.tcg',
      'e.vcf',
      'e.vcf.tcg',
      'e.vcf.idx',
      'mumbai',
      'run.XML.zip',
      'x.tbi.b2zip',
    ];
    const documents = await documentsOf(
      { shape: 'file' },
      analysis('a', 'S', { files: names.map((name) => file(name, name)) }),
    );
    expect(
      Object.fromEntries(documents.map(({ _id, file }) => [_id, file.index_file?.name ?? null])),
    ).toEqual({
      'A.BAM': 'A.BAM.Bai',
      'b.cram': 'b.cram.crai',
      'c.bam': null,
      'd.vcf': 'd.vcf.tcg',
      'e.vcf': 'e.vcf.idx',
      mumbai: null,
    });
  });

  test('one excluded id of any kind drops the analysis, and an unknown kind is an error', async () => {
    const ids = {
      studyId: 'ASH',
      analysis: 'ash-1',
      files: 'b',
      file: 'a',
      samples: 'SA2',
      specimen: 'SP1',
      donors: 'DO1',
    };
    for (const [key, id] of Object.entries(ids)) {
      expect(await documentsOf({ shape: 'file', exclude: { [key]: [id] } }, given)).toEqual([]);
      expect(await documentsOf({ shape: 'file', exclude: { [key]: ['other'] } }, given)).toHaveLength(1);
    }
    const { error } = transform('song_documents').config.safeParse({
      shape: 'file',
      exclude: { patient: ['1'] },
    });
    expect(error.issues[0].message).toMatch(/"patient" is not a kind of id/);
  });

  test('replicas become one, and a copy that conflicts with the first is left out with a warning', async () => {
    const [document] = await documentsOf({ shape: 'file' }, given);
    const copy = (code, more) => ({ ...document, repositories: [{ code }], ...more });
    const newer = { analysis: { ...header, analysis_version: 5 } };
    const logged = [];
    const $merged = [copy('east'), copy('west', newer), copy('far', { file_access: 'controlled' })];
    expect(
      await apply(transform('song_replicas'), { shape: 'file' }, [{ _id: 'a', $merged }], {
        log: (line) => logged.push(line),
      }),
    ).toEqual([[{ ...document, ...newer, repositories: [{ code: 'east' }, { code: 'west' }] }]]);
    expect(logged).toEqual([
      expect.stringMatching(/INDEX_FILE_CONFLICT.*"a".*"far".*"ash-1".*file_access.*"east".*"ash-1"/),
    ]);
  });
});

describe('in a hub', () => {
  const repositories = {};
  const troubles = {};
  let song, hub;

  beforeAll(async () => {
    [song, hub] = await Promise.all([serveSong(repositories), openHub()]);
    song.trouble = (path, query) => troubles[path.split('/')[0]]?.(path, query);
  });
  afterAll(() => Promise.all([song, hub].map((each) => each?.[Symbol.asyncDispose]())));

  /** A repository, and a pipe of the same name that reads it. */
  async function add(code, analyses, { system = {}, source = {}, ...more } = {}) {
    repositories[code] = analyses;
    await hub.save(
      { _id: code, type: 'system:song', url: `${song.url}/${code}`, retries: 1, retry_delay: 0, ...system },
      pipe(code, { type: 'song', system: code, page_size: 2, ...source }, more),
    );
    return analyses;
  }
  const several = (study, count) => Array.from({ length: count }, (_, n) => analysis(`${study}${n}`, study));
  const unpublish = (...analyses) => analyses.forEach((each) => (each.analysisState = 'UNPUBLISHED'));
  const succeeded = { status: 'succeeded' };

  test('the source stores what SONG gave with its repository, and asks again after a failure or a timeout', async () => {
    const url = `${song.url}/plain`;
    const all = [...several('a', 5), analysis('z', 'a b/c', { _deleted: true })];
    const system = {
      url: url.replace('//', '//hub:hidden@'),
      name: 'Plain',
      retries: 2,
      analysis_timeout: 60,
    };
    const [first] = await add('plain', all, { system });
    const statuses = [500, 502];
    troubles.plain = (_, query) => query.get('offset') === '2' && statuses.shift();
    expect(await hub.run('plain')).toMatchObject({ ...succeeded, counts: { written: 6, deleted: 0 } });
    expect((await hub.live('plain'))[0]).toEqual({
      ...first,
      _id: 'a0',
      $repository: { code: 'plain', name: 'Plain', organization: null, country: null, url, type: 'S3' },
    });

    let asked = [];
    troubles.plain = (path) => void asked.push(path);
    const { error } = await hub.runSlices('plain', { study: 'a', analysis: 'none' });
    expect([error, asked.filter((path) => path.endsWith('none')).length]).toEqual([
      expect.stringMatching(/404/),
      1,
    ]);

    // On a busy machine, later requests too may miss so short a limit.
    await add('plain', all, { system: { ...system, analysis_timeout: 0.3, retries: 100 } });
    asked = [];
    troubles.plain = (path) => (asked.push(path) === 1 ? new Promise(() => {}) : undefined);
    expect(await hub.runSlices('plain', { study: 'a', analysis: 'a1' })).toMatchObject(succeeded);
  });

  test('a study or an analysis that fails keeps what it gave, and the others are read and cleaned', async () => {
    const all = await add('mixed', [...several('a', 3), ...several('b', 3), ...several('c', 2)]);
    await hub.run('mixed');
    unpublish(all[0], all[3]);
    all.push(analysis('c2', 'c'));
    all[6].files = [{ fileName: 'no id' }];
    troubles.mixed = (path) => path.includes('/b/') && 500;

    const { status, error } = await hub.run('mixed');
    expect([status, error]).toEqual([
      'failed',
      expect.stringMatching(/study "b".*500.*analysis "c0".*files.0.objectId/),
    ]);
    expect(await hub.liveIds('mixed')).toEqual(['a1', 'a2', 'b0', 'b1', 'b2', 'c0', 'c1', 'c2']);
    expect(await hub.runSlices('mixed', { study: 'c' }, { study: 'b' })).toMatchObject({
      errorCode: 'slices-failed',
      counts: { written: 0 },
    });
  });

  test('an analysis that moves to an earlier page during the read is not taken for gone', async () => {
    const all = await add('moving', several('a', 5));
    await hub.run('moving');
    troubles.moving = (_, query) => void (query.get('offset') === '2' && unpublish(all[0]));
    expect(await hub.run('moving')).toMatchObject(succeeded);
    expect(await hub.liveIds('moving')).toEqual(expect.arrayContaining(['a1', 'a2', 'a3', 'a4']));
  });

  test('a slice deletes what has left it, whatever the rules make of it, unless another slice gives that too', async () => {
    const shared = { samples: [sample('shared')] };
    const all = await add(
      'donors',
      [analysis('a0', 'a', shared), analysis('a1', 'a'), analysis('b0', 'b', shared), analysis('b1', 'b')],
      {
        transform: dtl(['add', '_id', ['first', '_S.samples.donor.donorId']]),
      },
    );
    expect(await hub.runSlices('donors', { study: 'a' }, { study: 'b' })).toMatchObject(succeeded);
    unpublish(...all);
    await hub.runSlices('donors', { study: 'a' });
    expect(await hub.liveIds('donors')).toEqual(['DOb1', 'DOshared']);
    await hub.runSlices('donors', { study: 'b', analysis: 'b0' }, { remove: { study: 'a', analysis: 'b1' } });
    expect(await hub.liveIds('donors')).toEqual(['DOb1']);
    troubles.donors = () => 500;
    expect(await hub.runSlices('donors', { study: 'b' }, { remove: { study: 'b' } })).toMatchObject({
      counts: { deleted: 1 },
    });
  });

  test('a slice that would delete most of the dataset waits for confirmation', async () => {
    const all = await add('most', [...several('a', 80), ...several('b', 30)], { source: { page_size: 100 } });
    await hub.run('most');
    unpublish(...all);
    expect((await hub.runSlices('most', { study: 'a' })).error).toMatch(/would delete 80 of the 110/);
    await startPump(hub.hub, 'test', 'most', { slices: [{ slice: { study: 'a' } }], confirmsDeletes: true });
    expect(await hub.run('most', { request: undefined })).toMatchObject({ counts: { deleted: 80 } });
  });

  test('a dataset that was filled before its source had slices needs one whole read first', async () => {
    await hub.save(pipe('older', embedded({ _id: 'a9' })));
    await hub.run('older');
    await add('older', several('a', 1));
    expect((await hub.runSlices('older', { study: 'a' })).error).toMatch(/Rescan the whole source once/);
    await hub.run('older');
    expect(await hub.runSlices('older', { study: 'a' })).toMatchObject(succeeded);
  });

  test('an outside sink is sent the slice, and hears of no full run', async () => {
    const posts = [];
    await using api = await serve(async ({ url, request }) =>
      posts.push([url.searchParams.get('is_full'), await json(request)]),
    );
    await hub.save({ _id: 'api', type: 'system:url', url_pattern: `${api.url}/%s` });
    await add('sent', [...several('a', 1), ...several('b', 1)], {
      sink: { type: 'json', system: 'api', url: 'in' },
    });
    expect(await hub.runSlices('sent', { study: 'b' })).toMatchObject(succeeded);
    expect(posts.flatMap(([, entities]) => entities.map(({ _id }) => _id))).toEqual(['b0']);
    expect(posts.map(([isFull]) => isFull)).not.toContain('true');
    await expect(hub.runSlices('sent', { remove: { study: 'b' } })).rejects.toThrow(/writes no dataset/);
  });

  test('a slice that makes no sense is refused before anything is queued', async () => {
    await add('picky', []);
    await hub.save(pipe('whole', embedded()));
    for (const [id, slice, reason] of [
      ['picky', {}, /has no value/],
      ['picky', { stuby: 'a' }, /Did you mean "study"/],
      ['picky', { analysis: 'a' }, /needs "study" too/],
      ['picky', { study: 'a\0' }, /no NUL/],
      ['whole', { study: 'a' }, /only be read whole/],
    ])
      await expect(hub.runSlices(id, slice)).rejects.toThrow(reason);
  });

  test('the slices of a run whose worker dies are done by the next, before those asked for since', async () => {
    await add('crash', [...several('a', 2), ...several('b', 1)]);
    let release;
    troubles.crash = () => (release ? undefined : new Promise((resolve) => (release = resolve)));
    const frozen = hub.runSlices('crash', { study: 'a' });
    await eventually(() => expect(release).toBeDefined());
    await startPump(hub.hub, 'test', 'crash', {
      slices: [{ slice: { study: 'a', analysis: 'a0' }, removes: true }],
    });
    // The run's heartbeat goes on, and may renew the lease before it is taken.
    await eventually(async () => {
      await hub.store.query(`update pump set lease_until = now() - interval '1 s' where pipe_id = 'crash'`);
      await recoverRuns(hub.hub);
      const { rows } = await hub.store.query(`select lease_until from pump where pipe_id = 'crash'`);
      expect(rows).toEqual([{ lease_until: null }]);
    });
    expect(await runPipe(hub.hub, 'crash', { signal: new AbortController().signal })).toMatchObject(
      succeeded,
    );
    release();
    expect(await frozen).toMatchObject({ status: 'stopped' });
    expect(await hub.liveIds('crash')).toEqual(['a1']);
  });

  test('a merge of replicas does not wait for a repository that has only been read in slices', async () => {
    await add('newcomer', several('a', 1));
    await hub.save(pipe('copies', { type: 'merge_datasets', strategy: 'list', datasets: ['newcomer'] }));
    await hub.run('copies');
    await hub.runSlices('newcomer', { study: 'a' });
    expect(await hub.run('copies')).toMatchObject({ ...succeeded, counts: { written: 1 } });
  });

  test('of two workers, one at a time has a turn', async () => {
    const turns = [];
    const take = (name, meanwhile?) =>
      takeSoleTurn(hub.store, 1, async () => void (turns.push(name), await meanwhile?.()));
    await take('first', () => take('second'));
    await take('third');
    expect(turns).toEqual(['first', 'third']);
  });

  test('after any changes, read in any slices, the documents are those of a hub that starts from scratch', async () => {
    const names = (prefix) => ({
      readers: ['east', 'west'].map((code) => `${prefix}-${code}`),
      rest: ['file', 'analysis'].flatMap((shape) =>
        ['east-', 'west-', ''].map((code) => `${prefix}-${code}${shape}`),
      ),
    });
    const configs = (prefix, exclude) => [
      ...['east', 'west'].map((code) =>
        pipe(`${prefix}-${code}`, { type: 'song', system: code, page_size: 2 }),
      ),
      ...['file', 'analysis'].flatMap((shape) => [
        ...['east', 'west'].map((code) =>
          pipe(`${prefix}-${code}-${shape}`, dataset(`${prefix}-${code}`), {
            transform: { type: 'song_documents', shape, exclude },
          }),
        ),
        pipe(
          `${prefix}-${shape}`,
          {
            type: 'merge_datasets',
            strategy: 'list',
            datasets: ['west', 'east'].map((code) => `${prefix}-${code}-${shape}`),
          },
          { transform: { type: 'song_replicas', shape } },
        ),
      ]),
    ];
    const runAll = async (ids) => {
      for (const id of ids) expect(await hub.run(id)).toMatchObject(succeeded);
    };
    const change = fc.record({
      code: fc.constantFrom('east', 'west'),
      n: fc.nat(3),
      state: fc.constantFrom('PUBLISHED', 'PUBLISHED', 'PUBLISHED', 'UNPUBLISHED', 'SUPPRESSED'),
      files: fc.subarray(['x.bam', 'x.bam.bai', 'y.bam']),
      reach: fc.constantFrom('analysis', 'study', 'all'),
    });
    const round = fc.record({
      changes: fc.array(change, { minLength: 3, maxLength: 6 }),
      donors: fc.subarray(['DO0', 'DO3']),
    });
    const numRuns = Number(process.env.TAHINI_TEST_ROUNDS ?? 3);
    for (const code of ['east', 'west'])
      await add(
        code,
        [0, 1, 2, 3].map((n) => analysis(`n${n}`, `s${n % 2}`, { samples: [sample(n)] })),
      );
    await hub.save(...configs('kept', {}));
    await runAll([...names('kept').readers, ...names('kept').rest]);

    for (const [at, { changes, donors }] of fc.sample(round, { seed: 11, numRuns }).entries()) {
      await hub.save(...configs('kept', { donors }), ...configs(`fresh${at}`, { donors }));
      for (const { code, n, state, files, reach } of changes) {
        const changed = repositories[code][n];
        Object.assign(changed, {
          analysisState: state,
          files: files.map((name) => file(`${n}${name}`, name)),
        });
        const slice = {
          study: changed.studyId,
          ...(reach === 'analysis' && { analysis: changed.analysisId }),
        };
        expect(
          await (reach === 'all' ? hub.run(`kept-${code}`) : hub.runSlices(`kept-${code}`, slice)),
        ).toMatchObject(succeeded);
        await runAll([`kept-${code}-file`]);
      }
      await runAll([...names('kept').rest, ...names(`fresh${at}`).readers, ...names(`fresh${at}`).rest]);
      for (const shape of ['file', 'analysis'])
        expect(await hub.live(`kept-${shape}`)).toEqual(await hub.live(`fresh${at}-${shape}`));
    }
  }, 600_000);
});
