import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Store } from '@tahini/store';
import { startHub } from '@tahini/testing';

const berths = (description) => ({ _id: 'berths', type: 'pipe', description, source: { type: 'empty' } });
const CHANGE = 'revision text previousText origin changedAt changedBy { id }';
const UPDATE = `mutation ($text: String!, $revision: ID) {
  updatePipe(id: "berths", text: $text, revision: $revision) { revision }
}`;
const RESTORE = `mutation ($kind: ConfigKind!, $id: ID!, $to: ID!, $revision: ID) {
  restoreConfig(kind: $kind, configId: $id, to: $to, revision: $revision) { ${CHANGE} }
}`;

let hub;
beforeAll(async () => {
  hub = await startHub({ configs: [berths('first')] });
}, 60_000);
afterAll(() => hub?.[Symbol.asyncDispose]());

const read = async () =>
  (await hub.query(`{ pipe(id: "berths") { revision config history { ${CHANGE} } } }`)).pipe;
const save = (description, revision = undefined) =>
  hub.query(UPDATE, { text: JSON.stringify(berths(description)), revision });

test('every change is kept, and a save that changes nothing is not', async () => {
  await save('second');
  await save('second');

  const { revision, history } = await read();
  expect(history.map(({ text, origin }) => [JSON.parse(text).description, origin])).toEqual([
    ['second', 'EDIT'],
    ['first', 'PROJECT'],
  ]);
  expect(history[0]).toMatchObject({ revision, previousText: history[1].text });
});

test('of two saves from the same revision, one is refused', async () => {
  const { revision } = await read();

  const results = await Promise.allSettled([save('mine', revision), save('yours', revision)]);

  const refused = results.filter(({ status }) => status === 'rejected');
  expect(refused.map(({ reason }) => reason.code)).toEqual(['newer-edit']);
  expect(JSON.parse((await read()).config).description).toBe(refused[0] === results[0] ? 'yours' : 'mine');
});

test('a deleted pipe can be restored, though not over a newer edit', async () => {
  const { revision, history } = await read();
  const first = { kind: 'PIPE', id: 'berths', to: history.at(-1).revision };
  await hub.query('mutation { deletePipe(id: "berths") }');

  await expect(hub.query(RESTORE, { ...first, revision })).rejects.toMatchObject({ code: 'newer-edit' });
  const { restoreConfig } = await hub.query(RESTORE, first);

  expect(restoreConfig).toMatchObject({ text: history.at(-1).text, previousText: null });
  expect((await read()).config).toBe(history.at(-1).text);
});

test('systems and variables have a history too', async () => {
  const text = '{"_id": "port", "type": "system:url", "base_url": "http://127.0.0.1:1/"}';
  await hub.query('mutation ($text: String!) { createSystem(text: $text) { id } }', { text });
  await hub.request('PUT', '/api/env', { depth: 7 });
  await hub.request('PUT', '/api/env', { depth: 9 });

  const { system, configChanges } = await hub.query(
    '{ system(id: "port") { revision history { revision text } } configChanges(kind: VARIABLE) { revision text } }',
  );
  await hub.query(RESTORE, { kind: 'VARIABLE', id: 'depth', to: configChanges[1].revision });

  expect(system.history).toEqual([{ revision: system.revision, text }]);
  expect((await hub.request('GET', '/api/env')).body).toEqual({ depth: 7 });

  const idsOf = async (query) =>
    (await hub.request('GET', `/api/config-history/entity?${query}`)).body.map(({ _id }) => _id);
  expect(await idsOf('entity_ids=depth/port/none')).toEqual(['port', 'depth', 'depth', 'depth']);
  expect(await idsOf('entity_id=%00')).toEqual([]);
});

test('the metadata is read and saved like any config', async () => {
  const update = `mutation ($text: String!, $revision: ID) {
    updateMetadata(text: $text, revision: $revision) { config findings { code } history { text } }
  }`;
  const { metadata } = await hub.query('{ metadata { config revision } }');
  const text = JSON.stringify({ ...JSON.parse(metadata.config), rdf: {} });

  const { updateMetadata } = await hub.query(update, { text, revision: metadata.revision });

  expect(updateMetadata).toEqual({
    config: text,
    findings: [{ code: 'unused-option' }],
    history: [{ text }],
  });
  await expect(hub.query(update, { text, revision: metadata.revision })).rejects.toMatchObject({
    code: 'newer-edit',
  });
});

test('the history of a hub from before it was kept begins with what that hub has', async () => {
  const { config } = await read();
  await hub.stop();
  const store = await Store.open(hub.databaseUrl);
  await store.query(`drop table config_change; alter table config drop revision;
    delete from migrations where name like 'CreateConfigHistory%'`);
  await store.close();
  await hub.start();

  const { revision, history } = await read();
  expect(history).toMatchObject([{ revision, text: config }]);
  await save('later', revision);
}, 60_000);
