import { randomBytes } from 'node:crypto';
import { afterAll, beforeEach, expect, test } from '@jest/globals';
import { issueToken } from '@tahini/keys';
import { eventually } from '@tahini/testing';
import { ADMIN, startGateway } from './gateway/start';

const hub = await startGateway();
afterAll(() => hub[Symbol.asyncDispose]());
beforeEach(() =>
  hub.store.query(
    'delete from account; delete from setup_link; delete from login_attempt; delete from log_entry',
  ),
);

const FORBIDDEN = 4403;
const logIn = (fields = {}, headers = {}) => hub.post('/api/auth/login', { ...ADMIN, ...fields }, headers);
const statusOf = async (headers = {}) => (await hub.request('/api/auth/status', { headers })).body;
const askMe = (headers) => hub.post('/graphql', { query: '{ me { email } }' }, headers);
const changePassword = (login, current, next) =>
  hub.query(`mutation { changePassword(current: "${current}", new: "${next}") { email } }`, login);

test('only the newest set-up link works, and bad input does not use it up', async () => {
  const old = await hub.newSetupToken();
  const token = await hub.newSetupToken();
  const setUp = (fields) => hub.post('/api/auth/setup', { token, ...ADMIN, ...fields });
  expect(await statusOf()).toEqual({ isLoggedIn: false, needsSetup: true });

  expect((await setUp({ token: old })).body.code).toBe('setup-link-invalid');
  expect((await setUp({ password: 'short' })).body.code).toBe('invalid-password');
  expect((await setUp({ email: 'ada\0@example.org' })).body.code).toBe('invalid-email');
  expect((await setUp({ email: 7 })).body.code).toBe('invalid-body');

  expect(await statusOf((await setUp({})).login)).toEqual({ isLoggedIn: true, needsSetup: false });
  expect((await setUp({ email: 'eve@example.org' })).status).toBe(403);
  expect(await hub.newSetupToken()).toBeUndefined();
});

test('of many who use the link at once, one gets an account', async () => {
  const token = await hub.newSetupToken();
  const answers = await Promise.all(
    [...'abcdefgh'].map((name) =>
      hub.post('/api/auth/setup', { ...ADMIN, token, email: `${name}@example.org` }),
    ),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([200, ...Array(7).fill(403)]);
  expect((await hub.query('{ accounts { id } }')).data.accounts).toHaveLength(1);
});

test('the database holds no link, password or cookie', async () => {
  const dump = async () =>
    (await hub.store.query(`select schema_to_xml('public', true, false, '')::text as xml`)).rows[0].xml;
  const token = await hub.newSetupToken();
  expect(await dump()).not.toContain(token);
  const { cookie } = await hub.setUp();
  await logIn({ email: 'pass@word.typed' });

  const all = await dump();
  expect(all).toContain('$argon2id$v=19$m=19456,t=2,p=1$');
  for (const secret of [ADMIN.password, cookie.split('=')[1], 'pass@word.typed'])
    expect(all).not.toContain(secret);
});

test('a login ignores the case of the address, and its cookie is out of reach of scripts and other sites', async () => {
  await hub.post('/api/auth/setup', { ...ADMIN, token: await hub.newSetupToken(), email: 'Åse@Example.org' });

  const { login, headers } = await logIn({ email: ' åSE@example.ORG' });
  expect(headers.get('set-cookie')).toMatch(/; Path=\/; HttpOnly; SameSite=Strict$/);
  expect((await askMe(login)).body.data.me.email).toBe('åse@example.org');
  const overTls = await logIn({ email: 'åse@example.org' }, { 'x-forwarded-proto': 'https' });
  expect(overTls.headers.get('set-cookie')).toContain('; Secure');
});

test('a wrong password and an unknown address get the same answer', async () => {
  await hub.setUp();
  const wrong = await logIn({ password: 'wrong horse' });
  const unknown = await logIn({ email: 'eve@example.org' });
  expect([wrong.status, wrong.body.code, wrong.login.cookie]).toEqual([401, 'wrong-login', undefined]);
  expect([unknown.status, unknown.body]).toEqual([wrong.status, wrong.body]);
});

test('wrong passwords are limited, also when sent at once, and right ones are not', async () => {
  await hub.setUp();
  for (let count = 0; count < 11; count++) expect((await logIn()).status).toBe(200);

  const guesses = await Promise.all(Array.from({ length: 15 }, () => logIn({ password: 'wrong horse' })));
  expect(guesses.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), ...Array(5).fill(429)]);
  expect((await logIn({ email: ADMIN.email.toUpperCase() })).body.code).toBe('too-many-attempts');

  await hub.store.query(`update login_attempt set resets_at = resets_at - interval '15 minutes'`);
  expect((await logIn()).status).toBe(200);
});

test('logging out ends that login and its socket, and no other', async () => {
  const other = await hub.setUp();
  const { login } = await logIn();
  await using socket = hub.connect({ headers: login });
  await using otherSocket = hub.connect({ headers: other });
  await Promise.all([socket.first('{ __typename }'), otherSocket.first('{ __typename }')]);

  const { headers } = await hub.request('/api/auth/logout', { method: 'POST', headers: login });

  expect(headers.get('set-cookie')).toContain('Max-Age=0');
  expect((await askMe(login)).status).toBe(401);
  expect(await socket.closed).toBe(FORBIDDEN);
  expect((await otherSocket.first('{ me { email } }')).data.me.email).toBe(ADMIN.email);
  expect((await hub.request('/api/auth/logout', { method: 'POST', headers: login })).status).toBe(200);
});

test('a change of password ends the other logins and the old password', async () => {
  const login = await hub.setUp();
  const other = (await logIn()).login;
  await using socket = hub.connect({ headers: other });
  await socket.first('{ __typename }');
  const refusal = async (...args) => (await changePassword(...args)).errors[0].extensions.code;
  expect(await refusal(login, 'wrong horse', 'battery staple')).toBe('wrong-password');
  expect(await refusal(login, ADMIN.password, 'short')).toBe('invalid-password');
  expect(await refusal(hub.bearer, ADMIN.password, 'battery staple')).toBe('no-account');

  expect((await changePassword(login, ADMIN.password, 'battery staple')).errors).toBeUndefined();

  expect(await socket.closed).toBe(FORBIDDEN);
  expect([(await askMe(login)).status, (await askMe(other)).status]).toEqual([200, 401]);
  expect([(await logIn()).status, (await logIn({ password: 'battery staple' })).status]).toEqual([401, 200]);
});

test('a socket closes when its token expires, or its login ends unannounced', async () => {
  const login = await hub.setUp();
  await using byCookie = hub.connect({ headers: login });
  await byCookie.first('{ __typename }');
  let authorization;
  // On a busy machine the token may expire before it has been let in.
  await using byToken = await eventually(async () => {
    authorization = `Bearer ${await issueToken(hub.key, new Date(Date.now() + 3000))}`;
    const socket = hub.connect({ params: { authorization } });
    const answer = await Promise.race([socket.first('{ __typename }'), socket.closed]);
    expect(answer).toEqual({ data: { __typename: 'Query' } });
    return socket;
  });

  await hub.store.query('update login set expires_at = now()');

  expect((await askMe(login)).body.errors[0].extensions.code).toBe('login-ended');
  expect(await Promise.all([byToken.closed, byCookie.closed])).toEqual([FORBIDDEN, FORBIDDEN]);
  expect((await askMe({ authorization })).body.errors[0].extensions.code).toBe('token-expired');
});

test("the graph takes this hub's token, with the scheme in any case, and nothing else", async () => {
  const token = hub.bearer.authorization.split(' ')[1];
  const unsigned = `${Buffer.from('{"alg":"none"}').toString('base64url')}.${token.split('.')[1]}.`;
  const foreign = await issueToken(randomBytes(32), new Date(Date.now() + 60_000));

  expect((await askMe({ authorization: `bEARER ${token}` })).status).toBe(200);
  for (const credentials of [{ params: { Authorization: `bearer ${token}` } }, { headers: hub.bearer }]) {
    await using socket = hub.connect(credentials);
    expect((await socket.first('{ me { id } }')).data.me.id).toBe('command');
  }
  for (const headers of [
    {},
    { authorization: token },
    { authorization: `Bearer ${unsigned}` },
    { authorization: `Bearer ${foreign}` },
    { cookie: 'tahini_login=guess' },
  ]) {
    const { status, body } = await askMe(headers);
    expect([status, body.errors[0].extensions.kind]).toEqual([401, 'unauthenticated']);
    await using socket = hub.connect({ headers });
    expect(await socket.closed).toBe(FORBIDDEN);
  }
});

test("a cookie works only for the hub's own pages, also behind a TLS proxy", async () => {
  const login = await hub.setUp();
  const own = [
    { origin: hub.url },
    { origin: hub.url.replace('http:', 'https:') },
    { origin: 'https://hub.example.org', 'x-forwarded-host': 'hub.example.org:443' },
    { origin: 'https://hub.example.org', 'sec-fetch-site': 'same-origin' },
  ];
  const foreign = [
    { origin: 'https://other.example.org' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { origin: hub.url, 'sec-fetch-site': 'same-site' },
  ];

  for (const page of own) {
    expect((await askMe({ ...login, ...page })).status).toBe(200);
    await using socket = hub.connect({ headers: { ...login, ...page } });
    expect((await socket.first('{ me { email } }')).data.me.email).toBe(ADMIN.email);
  }
  for (const page of foreign) {
    expect((await askMe({ ...login, ...page })).status).toBe(403);
    expect((await hub.post('/api/auth/logout', {}, { ...login, ...page })).body.code).toBe('cross-origin');
    expect((await logIn({}, page)).status).toBe(403);
    await using socket = hub.connect({ headers: { ...login, ...page } });
    expect(await socket.failed).toContain('403');
    expect((await askMe({ ...hub.bearer, ...page })).status).toBe(200);
  }
});

test('set-up, logins and changes of password are audited', async () => {
  const login = await hub.setUp();
  await logIn({ password: 'wrong horse' });
  await changePassword(login, ADMIN.password, 'battery staple');
  await hub.post('/api/auth/logout', {}, login);

  const { log } = (await hub.query('{ log(kinds: [AUDIT]) { entries { message account { email } } } }')).data;
  const account = { email: ADMIN.email };
  expect(log.entries).toEqual([
    { account, message: 'ada@example.org became the first administrator, from 127.0.0.1.' },
    { account, message: 'ada@example.org logged in from 127.0.0.1.' },
    { account: null, message: 'A login as ada@example.org from 127.0.0.1 failed.' },
    { account, message: 'ada@example.org changed their password, which ended their other logins.' },
    { account, message: 'ada@example.org logged out from 127.0.0.1.' },
  ]);
});
