import { getRunsetRun, runStages, startQueuedRunsets, startRunset } from '@tahini/engine';
import { countFailures, findDatasets } from '@tahini/store';
import { openHubWith } from '../engine/open-hub';
import { releasedDatabase, releasedVersions, RELEASES, STORE_KEY, STORED_SECRET } from './released';

const PUMPS = ['invoices', 'lines', 'people', 'checked', 'rates'];

describe.each(RELEASES)('the store of release %s', (release) => {
  let old, versions;

  beforeAll(async () => {
    old = await openHubWith({ database: await releasedDatabase(release), key: Buffer.from(STORE_KEY) });
    versions = await releasedVersions(release);
    await old.folder.write({
      'rates.json': '[{"_id":"EUR","rate":"~f1.00"},{"_id":"NOK","rate":"~f11.70"}]',
    });
    await old.store.query('update hub set project_folder = $1', [old.folder.path]);
  });
  afterAll(() => old?.[Symbol.asyncDispose]());

  async function allVersions() {
    const ids = [...(await findDatasets(old.store)).keys()];
    return Object.fromEntries(await Promise.all(ids.map(async (id) => [id, await old.texts(id)])));
  }

  async function runAll(options = {}) {
    const outcomes = {};
    for (const id of PUMPS) outcomes[id] = await old.run(id, options);
    expect(Object.values(outcomes).filter(({ status }) => status !== 'succeeded')).toEqual([]);
    return outcomes;
  }

  const retrying = async () => (await countFailures(old.store, ['checked'])).get('checked').retrying;
  const column = async (id, key) =>
    Object.fromEntries((await old.live(id)).map((entity) => [entity._id, entity[key]]));

  test('opens whole', async () => {
    expect(await allVersions()).toEqual(versions);
    expect((await old.hub.vault.unlock(['erp']))('erp')).toBe(STORED_SECRET);
    expect(await retrying()).toBe(1);
    expect(await getRunsetRun(old.store, 1)).toMatchObject({ runsetId: 'nightly', status: 'succeeded' });
    const { rows } = await old.store.query(
      'select email, role_id from account join account_role on id = account_id',
    );
    expect(rows).toEqual([{ email: 'admin@example.com', role_id: 'group:Admin' }]);
  });

  test('goes on from where it was, and makes no new version of the same content', async () => {
    const { invoices, lines, people } = await runAll();
    expect([invoices, lines, people].map(({ counts }) => counts.read)).toEqual([0, 0, 0]);

    const { id } = await startRunset(old.hub, { runsetId: 'nightly', trigger: 'manual', startedBy: 'test' });
    await startQueuedRunsets(old.hub);
    await runStages(old.hub, id, { signal: new AbortController().signal });
    expect((await getRunsetRun(old.store, id)).status).toBe('succeeded');

    await old.push('orders', `[${versions.orders.slice(0, 3)}]`);
    expect(await allVersions()).toEqual(versions);
  });

  test('lets a change flow through its join, merge, lineage and failed entities', async () => {
    await old.push('customers', [
      { _id: 'c2', name: 'New Museum', email: 'tower@example.com' },
      { _id: 'c9', name: 'Found', email: 'found@example.com' },
    ]);
    await old.push('contacts', [{ _id: 'k1', mail: 'moved@example.com', phone: '1' }]);
    await runAll();
    expect(await column('invoices', 'name')).toEqual({ o1: 'Old Harbour', o2: 'New Museum', o3: 'Found' });
    expect(await column('people', '$ids')).toEqual({
      c1: ['~:c1'],
      c2: ['~:c2', '~:k2'],
      c9: ['~:c9'],
      k1: ['~:k1'],
    });

    await old.push('orders', [
      { _id: 'o1', _deleted: true },
      { _id: 'o2', customer: 'c1', total: 1, items: ['flag'] },
    ]);
    await runAll();
    expect(await column('invoices', 'name')).toEqual({ o2: 'Old Harbour', o3: 'Found' });
    expect(await old.liveIds('lines')).toEqual(['o2-flag']);
    expect(await column('checked', 'total')).toEqual({ o2: 1, o3: 3 });
    expect(await retrying()).toBe(0);

    // What it has come to is what a full read gives.
    const incremental = await allVersions();
    await runAll({ isRescan: true });
    expect(await allVersions()).toEqual(incremental);
  });
});
