import { randomBytes } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import pg from 'pg';
import {
  dataset,
  eventually,
  launchChromium,
  manual,
  pipe,
  receiver,
  startHub,
  Studio,
} from '@tahini/testing';
import { history } from './cluster';
import { canMount, mountSmallDisk } from './small-disk';

const batch = (name) =>
  Array.from({ length: 200 }, (_, n) => ({ _id: `${name}${n}`, text: randomBytes(500).toString('hex') }));

(canMount ? test : test.skip)(
  'a full disk is named everywhere, loses nothing, and heals with no restart',
  async () => {
    await using disk = await mountSmallDisk(120);
    const configs = [receiver('in'), pipe('copy', dataset('in'), manual)];
    const dataDir = `${disk.path}/hub`;
    await using browser = await launchChromium();
    await using hub = await startHub({ configs, privateServers: true, dataDir });
    const studio = new Studio(await browser.newPage(), hub.url);
    const push = (entities) => hub.request('POST', '/api/receivers/in/entities', entities);
    const health = async () => (await hub.request('GET', '/api/health')).body;
    const [first, second] = [batch('a'), batch('b')];
    await studio.setUp(hub.setupLink);
    await studio.seeHeading('Overview');
    await push([{ _id: 'early' }]);
    await hub.run('copy');
    await push(first);

    const client = new pg.Client({
      host: `${dataDir}/servers/postgres`,
      user: 'tahini',
      database: 'postgres',
    });
    await client.on('error', () => undefined).connect();
    // The indexer makes and drops files, which could leave room.
    await eventually(async () => {
      const { datasets } = await hub.query('{ datasets { unindexedCount } }');
      expect(datasets).toEqual(Array(2).fill({ unindexedCount: 0 }));
    });
    // The run begins while there is room, since the log's last page may be too full to say that it has.
    const [{ key }] = (await client.query(`select key from dataset where id = 'copy'`)).rows;
    await client.query(`begin; lock table entity_version_${key} in share mode`);
    const copying = hub.run('copy');
    await eventually(async () =>
      expect(await hub.query('{ pipe(id: "copy") { status } }')).toEqual({ pipe: { status: 'RUNNING' } }),
    );
    // A health check that is under way has a temporary file, and gives its room back.
    await disk.fill();
    await health();
    await disk.fill();
    await client.query('rollback');

    expect(await copying).toMatchObject({ status: 'FAILED', errorCode: 'disk-full' });
    expect(await push(second)).toMatchObject({ status: 503, body: { code: 'disk-full' } });
    await eventually(async () => expect(await health()).toMatchObject({ code: 'disk-full' }));
    expect(await hub.live('in')).toHaveLength(201);
    await studio.open('/pipes');
    await studio.see("Postgres's disk is full", studio.page.getByRole('status'));
    const [doctor, backup] = await Promise.all([
      hub.command('doctor'),
      hub.command('backup', `${disk.path}/backup`),
    ]);
    expect(doctor).toMatchObject({ status: 1, stdout: expect.stringMatching(/^FAIL disk +0 MB free/m) });
    expect(backup).toMatchObject({ status: 1, stderr: expect.stringContaining('Its disk is full.') });
    expect(await readdir(disk.path)).toEqual(['filler', 'hub']);

    // With no room for its write-ahead log either, Postgres stops.
    await expect(
      client.query('select pg_switch_wal(); select pg_current_xact_id(); checkpoint'),
    ).rejects.toThrow();
    await client.end();
    expect(await health()).toMatchObject({ code: 'disk-full' });

    await disk.free();
    await eventually(async () => expect(await health()).toEqual({ status: 'ok' }), 60_000);
    await eventually(async () => expect(await hub.live('copy')).toHaveLength(201));
    expect((await push(second)).status).toBe(200);
    const ids = (entities) => entities.map(({ _id }) => _id);
    expect(ids(await history(hub, 'in'))).toEqual(['early', ...ids(first), ...ids(second)]);
    await studio.page.getByRole('status').getByText("Postgres's disk is full").waitFor({ state: 'detached' });
    expect(hub.stderr).toMatch(/Postgres's disk is full[^]*The hub works again/);
    const { log } = await hub.query('{ log { entries { message } } }');
    expect(log.entries).toContainEqual({ message: expect.stringContaining('The hub works again') });
  },
  180_000,
);
