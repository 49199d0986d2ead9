import { expect, test } from '@jest/globals';
import pg from 'pg';
import { dtl, embedded, manual, pipe, startHub } from '@tahini/testing';
import { connectorsWithoutCase, pipeCases, systemCases } from './connector-cases';
import { startTelltales } from './telltales';

const SECRET = 'Qz7 x"9/+Jw:Vk%41-Pl4nt3d';

/** Any piece of it, and its forms in basic authentication and in a binary column. */
const traces = ['Pl4nt3d', 'Qz7', 'Jw:Vk', 'Jw%3AVk']
  .flatMap((piece) => [piece, ...(piece.length > 4 ? [Buffer.from(piece).toString('hex')] : [])])
  .concat([0, 1, 2].map((skip) => btoa(SECRET.slice(skip)).slice(0, 16)));

async function dump(url) {
  const client = new pg.Client(url);
  await client.connect();
  const { rows: tables } = await client.query(
    `select relid::regclass::text as name from pg_stat_user_tables`,
  );
  const texts = {};
  for (const { name } of tables)
    texts[`table ${name}`] = JSON.stringify((await client.query(`select t::text from ${name} t`)).rows);
  await client.end();
  return texts;
}

const one = embedded({ _id: 'one' });
const keepingErrors = { allowed_status_codes: '200-599', response_headers_property: 'headers' };
const morePipes = [
  pipe('set-aside', one, {
    sink: { type: 'rest', system: 'rest', operation: 'call' },
    pump: { mode: 'manual', use_dead_letter_dataset: true, max_write_errors_in_retry_dataset: 10 },
  }),
  pipe('kept-error', one, {
    ...manual,
    transform: { type: 'rest', system: 'rest', operation: 'call', ...keepingErrors },
  }),
  pipe('rule', one, { ...manual, transform: dtl(['add', 'x', ['encrypt-pki', '$SECRET(planted)', 'text']]) }),
  pipe('copying', one, { ...manual, transform: dtl(['add', 'x', '$SECRET(planted)']) }),
];

test('every connector fails with a secret in hand, and no output and no table holds it', async () => {
  expect(connectorsWithoutCase()).toEqual([]);
  await using servers = await startTelltales(SECRET);
  const systems = systemCases(servers.serverFor);
  const pipes = [...pipeCases, ...morePipes];
  await using hub = await startHub();
  const outputs = {};
  const keep = async (name, method, path, body = undefined) => {
    const headers = { authorization: `Bearer ${hub.token}`, 'content-type': 'application/json' };
    const response = await fetch(hub.url + path, { method, headers, body: JSON.stringify(body) });
    return (outputs[name] =
      `${response.status} ${JSON.stringify([...response.headers])} ${await response.text()}`);
  };
  const get = (path) => keep(path, 'GET', path);
  const ask = async (name, query, variables = {}) =>
    expect(await keep(name, 'POST', '/graphql', { query, variables })).toMatch(/^200 /);

  await keep('set', 'POST', '/api/secrets', { planted: SECRET });
  await keep('set wrongly', 'POST', '/api/secrets', { planted: [SECRET] });
  await keep('set with broken JSON', 'PUT', '/api/secrets', `{"planted": ${SECRET}`);
  expect(await keep('upload', 'PUT', '/api/config', [...systems, ...pipes])).toMatch(/^20/);

  async function tryOut(system) {
    const { _id } = system;
    await ask(`test ${_id}`, `mutation { testSystem(id: "${_id}") { message } }`);
    await ask(`draft ${_id}`, 'mutation ($text: String!) { testSystemConfig(text: $text) { message } }', {
      text: JSON.stringify(system),
    });
    await ask(`tables ${_id}`, `{ systemTables(systemId: "${_id}") { name } }`);
    for (const path of ['', '/status', '/secrets', '/proxy/status-200', '/proxy/status-500'])
      await get(`/api/systems/${_id}${path}`);
  }
  await Promise.all(systems.map(tryOut));
  const failures = {};
  for (const { _id } of pipeCases) failures[_id] = (await hub.run(_id)).error;
  servers.web.status = 422;
  for (const { _id } of morePipes) await hub.run(_id);
  for (const config of pipes) {
    const { _id } = config;
    const preview = 'query ($text: String!) { preview(text: $text, mayRead: true) { ...Everything } }';
    await ask(
      `preview ${_id}`,
      `${preview} fragment Everything on Preview { input message names notes output failure { message } }`,
      { text: JSON.stringify(config) },
    );
    await ask(`failed ${_id}`, `{ pipe(id: "${_id}") { failedEntities { error json } } }`);
    for (const path of [
      `pipes/${_id}`,
      `pipes/${_id}/entities`,
      `datasets/${_id}/entities`,
      `datasets/system:pump:${_id}/entities`,
    ])
      await get(`/api/${path}`);
  }
  for (const path of ['secrets', 'config', 'env', 'pipes', 'systems', 'datasets']) await get(`/api/${path}`);
  await ask('log', '{ log(last: 5000) { entries { message } } runs(first: 100) { error } }');
  await ask('history', '{ configChanges(first: 100) { text } }');
  outputs.audit = (await hub.command('audit')).stdout;
  outputs.export = (await hub.command('export', 'kept-error', '--history')).stdout;
  outputs.process = JSON.stringify(await hub.stop());
  Object.assign(outputs, failures, await dump(hub.databaseUrl));

  const leaks = Object.entries(outputs).flatMap(([name, text]) => {
    const trace = traces.find((each) => text?.includes(each));
    return trace
      ? [`${name}: ${text.slice(Math.max(0, text.indexOf(trace) - 100), text.indexOf(trace) + 50)}`]
      : [];
  });
  expect(leaks).toEqual([]);
  // The servers' words did come through, so it is the masking that kept the secret out.
  const unquoted = Object.keys(failures).filter((id) => !failures[id]?.includes('Refused *** here'));
  expect(unquoted.map((id) => failures[id])).toEqual(
    Array(2).fill(expect.stringContaining('SASL_AUTHENTICATION_FAILED')),
  );
  expect(outputs['/api/systems/url/proxy/status-200']).toMatch(/Refused \*+ here/);
  expect(outputs['failed set-aside']).toContain('Refused *** here');
  expect(outputs.export).toContain('Refused *** here');
}, 120_000);
