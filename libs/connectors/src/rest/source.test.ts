import { once } from 'node:events';
import { describe, expect, test } from '@jest/globals';
import { decode, encode } from '@tahini/entity';
import { batchesOf, problemOf, serve } from '../../test/harness';
import { readRest, reply, serveJson, systemOf } from '../../test/rest';
import { restSource } from './source';
import { restSystem } from './system';

const rows = (from, count) => Array.from({ length: count }, (_, n) => ({ id: from + n }));
const idsOf = (entities) => entities.map(({ id }) => id);
const linked = { payload_property: 'items', next_page_link: '{{ body.next }}' };
const servePages = (pages) => serveJson(({ query }) => pages[query.get('page') ?? 0]);

describe('entities', () => {
  test('get an _id and an _updated by templates, with every digit', async () => {
    await using api = await serveJson(
      () => '{"a": {"b": [{"id": 9007199254740993, "url": "x", "seq": 10}]}}',
    );
    const operation = { payload_property: 'a.b', id_expression: 'unused', updated_expression: '{{ seq }}' };
    const entities = await readRest(api, operation, { source: { id_expression: '{{ url }}:{{ id }}' } });

    expect(encode(entities)).toBe(
      '[{"id":9007199254740993,"url":"x","seq":10,"_id":"x:9007199254740993","_updated":10}]',
    );
  });

  test.each([
    ['one object', { id: 1 }, {}, [{ id: 1 }]],
    ['a key with a dot', { 'a.b': [{ id: 1 }], a: { b: [] } }, { payload_property: 'a.b' }, [{ id: 1 }]],
    ['a null', { a: null }, { payload_property: 'a' }, []],
    [
      'numbers',
      { a: [1] },
      { payload_property: 'a', id_expression: '{{ entity }}' },
      [{ response: 1, _id: '1' }],
    ],
    [
      'a bare list of ids',
      ['a', 7],
      { id_expression: '{{ entity }}' },
      [
        { response: 'a', _id: 'a' },
        { response: 7, _id: '7' },
      ],
    ],
    [
      'windows-1252',
      reply(200, Buffer.from('{"a": "\x80 \x96 \xf8"}', 'latin1'), {
        'Content-Type': 'application/json; charset=windows-1252',
      }),
      {},
      [{ a: '€ – ø' }],
    ],
    ['a 204', reply(204), {}, []],
    [
      'a field',
      [{ id: 1 }],
      { response_property: 'r', response_status_property: 's' },
      [{ r: { id: 1 }, s: 200 }],
    ],
    [
      'XML',
      reply(200, Buffer.from('<ø/>', 'latin1'), { 'Content-Type': 'text/xml; charset=iso-8859-1' }),
      {},
      [{ response: '<ø/>' }],
    ],
    ['bytes', reply(200, Buffer.from([255]), { 'Content-Type': 'image/png' }), {}, [{ response: '~b/w==' }]],
    [
      'a listed type',
      reply(200, [{ id: 1 }], { 'Content-Type': 'application/hal+json; v=1' }),
      {},
      [{ id: 1 }],
    ],
    [
      'HEAD',
      reply(200, '', { ETag: 'a' }),
      { method: 'HEAD', response_headers_property: 'h' },
      [{ response: '', h: expect.objectContaining({ ETag: 'a' }) }],
    ],
  ])('come from %s', async (_, answer, operation, entities) => {
    await using api = await serveJson(() => answer);
    const system = { json_content_types: ['application/hal+json'] };

    expect(JSON.parse(encode(await readRest(api, operation, { system })))).toEqual(entities);
  });

  test('of one long response arrive before it ends', async () => {
    let closed;
    await using api = await serve((_, response) => {
      closed = once(response, 'close');
      response.writeHead(200, { 'content-type': 'application/json' }).write('[{"id":1},');
    });
    const batches = batchesOf(
      restSource,
      { operation: 'it' },
      { system: systemOf(api, { id_expression: '{{ id }}' }) },
    );

    expect((await batches.next()).value).toEqual([{ id: 1, _id: '1' }]);
    await batches.return();
    await closed;
  });

  test.each([
    ['missing-payload', { error: 'quota' }, linked, 'quota'],
    ['not-json', reply(200, '<h1>Log in</h1>', { 'Content-Type': 'text/html' }), linked, 'Log in'],
    ['invalid-json', '{"items": [', linked, '/v1/docks'],
    ['wrong-encoding', Buffer.from('{"items": ["ø"]}', 'latin1'), linked, 'utf-8'],
    ['empty-input', '', linked, 'empty'],
    ['empty-input', '', {}, '/v1/docks'],
    ['missing-id', [{ Id: 1 }], { id_expression: 'dock-{{ id }}' }, 'Its fields are: Id'],
  ])('are not made up: %s', async (code, answer, operation, words) => {
    await using api = await serveJson(() => answer);

    expect(await problemOf(readRest(api, operation))).toMatchObject({
      code,
      message: expect.stringContaining(words),
    });
  });
});

describe('a cursor', () => {
  const since = '2024-05-01T08:00:00+02:00';

  test.each([
    [{}, ({ query }) => query.get('since')],
    [{ since_property_name: 'from date' }, ({ query }) => query.get('from date')],
    [
      { since_property_name: 'X-After', since_property_location: 'header' },
      ({ headers }) => headers['x-after'],
    ],
    [{ url: 'docks?after={{ since }}' }, ({ query }) => [...query.values()].join()],
    [{ url: "docks?after={{ since | replace('+', '%2B') }}" }, ({ query }) => query.get('after')],
    [{ url: 'docks?after={{ since | urlencode }}' }, ({ query }) => query.get('after')],
    [{ url: 'docks/{{ at }}', since_property_name: 'at' }, ({ url }) => decodeURIComponent(url.slice(10))],
    [
      { params: { q: '{{ since }}' }, since_property_location: 'manual' },
      ({ query }) => [...query.values()].join(),
    ],
  ])('reaches the server as it was written, with %j', async (operation, find) => {
    await using api = await serveJson(() => []);
    await readRest(api, operation, { since });

    expect(find(api.calls[0])).toBe(since);
  });

  test('is left out of a first run, and loses its transit tag', async () => {
    await using api = await serveJson(() => []);
    for (const each of [undefined, 0, decode('"~t2024-05-01"')]) await readRest(api, {}, { since: each });

    expect(api.urls()).toEqual(['/v1/docks', '/v1/docks?since=0', '/v1/docks?since=2024-05-01']);
  });
});

describe('paging', () => {
  test('goes on past short and empty pages', async () => {
    await using api = await servePages([
      { items: rows(0, 50), next: '?page=1' },
      { items: rows(50, 49), next: 'docks?page=2' },
      { items: [], next: '/v1/docks?page=3' },
      { items: rows(99, 12), next: null },
    ]);

    expect(await readRest(api, linked)).toEqual(rows(0, 111));
    expect(api.calls.map(({ path }) => path)).toEqual(Array(4).fill('/v1/docks'));
  });

  const five = rows(0, 5);
  const from = (start) => five.slice(Number(start), Number(start) + 2);
  const counted = { params: { skip: '{{ page * page_size }}' }, page_size: 2 };

  test.each([
    [
      'a Link header',
      { next_page_link: '{{ headers.Link.next }}' },
      ({ query }, at = Number(query.get('at'))) =>
        reply(200, from(at), {
          Link: `<?a=1,2>; rel="prev"${at < 4 ? `, <?at=${at + 2}>; title="a, b"; rel="next last"` : ''}`,
        }),
      3,
    ],
    [
      'a cursor in a link',
      { payload_property: 'items', next_page_link: 'docks?after={{ body.paging.cursor }}' },
      ({ query }, at = Number(query.get('after')?.split('+&=')[1] ?? 0)) => ({
        items: from(at),
        paging: at < 4 ? { cursor: `+&=${at + 2}` } : undefined,
      }),
      3,
    ],
    [
      'a count, until a page is short',
      { ...counted, next_page_termination_strategy: 'not-full-page' },
      ({ query }) => from(query.get('skip')),
      3,
    ],
    [
      'a count, until a page is empty',
      { ...counted, next_page_termination_strategy: 'empty-result' },
      ({ query }) => from(query.get('skip')),
      4,
    ],
    [
      'ranges',
      { headers: { Range: 'items={{ 2 * page }}-' }, next_page_termination_strategy: 'empty-result' },
      ({ headers }) => reply(206, from(headers.range.slice(6, -1))),
      4,
    ],
    ['a count, until a response repeats', counted, ({ query }) => from(Math.min(4, query.get('skip'))), 4],
    [
      'a cursor in the payload',
      {
        method: 'POST',
        payload_property: 'items',
        payload: { at: '{{ previous_body.at | default(0) }}sesam:markjson' },
      },
      ({ body }, { at } = JSON.parse(body)) => ({ items: from(at), at: Math.min(4, at + 2) }),
      3,
    ],
    [
      'a header that counts',
      {
        headers: { 'X-Page': "{{ previous_request_headers['X-Page'] | int + 1 }}" },
        params: { skip: "{{ 2 * (headers['X-Page'] | int - 1) }}" },
        next_page_link: '{{ url }}',
        next_page_termination_strategy: ['empty-result', 'same-next-page-request'],
      },
      ({ query }) => from(query.get('skip')),
      4,
    ],
    [
      'a link until it repeats',
      { ...linked, next_page_termination_strategy: 'same-next-page-link' },
      ({ query }, at = Number(query.get('at'))) => ({ items: from(at), next: `?at=${Math.min(4, at + 2)}` }),
      3,
    ],
    [
      'nothing, when only a strategy is set',
      { payload_property: 'items', next_page_termination_strategy: 'empty-result' },
      () => ({ items: five, at: Math.random() }),
      2,
    ],
  ])('goes by %s', async (_, operation, answer, requests) => {
    await using api = await serveJson(answer);

    expect(idsOf(await readRest(api, operation))).toEqual([0, 1, 2, 3, 4]);
    expect(api.calls).toHaveLength(requests);
  });

  test.each(['?page=1', ''])('ends when the last page links to "%s"', async (next) => {
    await using api = await servePages([
      { items: rows(0, 1), next: '?page=1' },
      { items: rows(1, 1), next },
    ]);

    expect(idsOf(await readRest(api, linked))).toEqual([0, 1]);
    expect(api.calls).toHaveLength(2);
  });

  test.each([
    [
      'page 3 links to page 2',
      ({ query }, page = Number(query.get('page'))) => ({
        items: rows(page, 1),
        next: `?page=${page === 2 ? 1 : page + 1}`,
      }),
    ],
    [
      'new links give old pages',
      ({ query }, page = Number(query.get('page'))) => ({
        items: rows(page % 2, 1),
        next: `?page=${page + 1}`,
      }),
    ],
    ['empty pages never end', ({ query }) => ({ items: [], next: `?page=${Number(query.get('page')) + 1}` })],
  ])('fails when %s', async (_, answer) => {
    await using api = await serveJson(answer);

    expect((await problemOf(readRest(api, linked))).code).toBe('paging-loop');
  });

  test.each([
    [reply(401, { message: 'Token expired' }), 'Token expired'],
    [{ error: 'quota', items: [] }, 'tells of an error: “quota”'],
  ])("fails with the server's message when page 2 is %j", async (second, words) => {
    await using api = await servePages([{ items: rows(0, 1), next: '?page=1', error: null }, second]);

    expect(
      (await problemOf(readRest(api, { ...linked, error_expression: '{{ body.error }}' }))).message,
    ).toContain(words);
  });

  test('gives a link the parameters that it lacks', async () => {
    await using api = await servePages([{ items: [], next: '?page=1&size=9' }, { items: [] }]);
    const system = { url_pattern: `${api.url}/v1/%s?key=k` };
    await readRest(api, { ...linked, params: { size: 5, field: ['a', 'b'] } }, { system, since: 7 });

    expect(api.urls()).toEqual([
      '/v1/docks?key=k&since=7&size=5&field=a&field=b',
      '/v1/docks?page=1&size=9&key=k&since=7&field=a&field=b',
    ]);
  });

  test('takes nothing of the config to another origin, nor back from there', async () => {
    await using other = await serveJson(() => ({ items: rows(1, 1), next: `${api.url}/v1/back` }));
    await using api = await serveJson(({ path }) =>
      path === '/v1/back' ? { items: [] } : { items: rows(0, 1), next: `${other.url}/more` },
    );
    const operation = { ...linked, headers: { 'X-A': 'private' }, params: { key: 'private' } };
    const system = { authentication: 'jwt', jwt_token: 'private', headers: { 'X-B': 'private' } };
    const secretsIn = ({ url, headers }) => JSON.stringify([url, headers]).split('private').length - 1;

    expect(idsOf(await readRest(api, operation, { system }))).toEqual([0, 1]);
    expect([...api.calls, ...other.calls].map(secretsIn)).toEqual([4, 0, 0]);
    expect((await problemOf(readRest(api, { ...linked, method: 'POST', payload: 'private' }))).code).toBe(
      'foreign-link',
    );
    expect(other.calls).toHaveLength(1);
  });
});

describe('a rate limit', () => {
  /** Page 2 is refused `times` times. */
  const serveLimited = (times, refusal) => {
    const moments = [];
    return serveJson(({ query }) => {
      if (!query.has('page')) return { items: rows(0, 1), next: '?page=1' };
      return moments.push(performance.now()) > times ? { items: rows(1, 1) } : refusal;
    }).then((api) => ({ ...api, moments }));
  };
  const longAgo = { Date: 'Wed, 01 May 2024 08:00:00 GMT', 'Retry-After': 'Wed, 01 May 2024 08:00:02 GMT' };

  test.concurrent.each([
    [
      'Retry-After in seconds',
      reply(429, '', { 'Retry-After': '2' }),
      { rate_limiting_retries: 3, rate_limiting_delay: 0 },
      2,
    ],
    ["Retry-After as a date by the server's clock", reply(429, '', longAgo), { rate_limiting_retries: 3 }, 2],
    ['Retry-After, with nothing set', reply(503, '', { 'Retry-After': '1' }), {}, 1],
    ['the delay', reply(429), { rate_limiting_retries: 1, rate_limiting_delay: 1.5 }, 1.5],
    [
      'the retry strategy',
      reply(502),
      { retry_strategy: { '500,502-504': { max_read_retries: 1, read_retry_delay: 1.5 } } },
      1.5,
    ],
  ])('is waited out by %s', async (_, refusal, system, seconds) => {
    await using api = await serveLimited(1, refusal);

    expect(idsOf(await readRest(api, linked, { system }))).toEqual([0, 1]);
    expect(api.moments[1] - api.moments[0]).toBeGreaterThan(1000 * seconds - 20);
  });

  test.each([
    [reply(429, 'Slow down'), {}, 1],
    [reply(429, 'Slow down'), { rate_limiting_retries: 2, rate_limiting_delay: 0 }, 3],
    [reply(429, 'Slow down', { 'Retry-After': '86400' }), { rate_limiting_retries: 2 }, 1],
  ])('fails the run when it lasts (%#)', async (refusal, source, requests) => {
    await using api = await serveLimited(9, refusal);

    expect((await problemOf(readRest(api, linked, { source }))).message).toContain('Slow down');
    expect(api.moments).toHaveLength(requests);
  });

  test('does not hold up a cancelled run', async () => {
    const run = new AbortController();
    await using api = await serveJson(
      () => (setTimeout(() => run.abort('Stop.'), 100), reply(429, '', { 'Retry-After': '3000' })),
    );

    await expect(readRest(api, {}, { signal: run.signal })).rejects.toBe('Stop.');
  });
});

test('a trace shows the requests and responses, without credentials', async () => {
  await using api = await serveJson(() =>
    reply(200, rows(0, 40), { 'Set-Cookie': 'private', 'X-Left': '9' }),
  );
  const log = [];
  const operation = { method: 'POST', params: { api_key: 'private', size: 5 }, payload: { a: 1 } };
  const context = { system: { authentication: 'jwt', jwt_token: 'private' }, log: (line) => log.push(line) };
  await readRest(api, operation, { ...context, source: { trace: true } });
  await readRest(api, operation, {
    ...context,
    source: { trace: { log_request_headers: false, log_response_body_maxsize: 0 } },
  });

  expect(log[0]).toMatch(
    /^POST .*\/v1\/docks\?api_key=\*\*\*&size=5\n.*authorization: \*\*\*.*\{"a":1}.*200.*x-left: 9.*\[\{"id":0},.{70,95}…$/s,
  );
  expect(log[1]).not.toMatch(/authorization|"id"/);
  expect(log.join()).not.toContain('private');
});

test.each([
  [{ url: '{{ a | nope }}' }, ['url']],
  [{ payload: { a: ['{% if %}'] } }, ['payload', 'a', 0]],
  [{ next_page_termination_strategy: 'not-full-page' }, ['page_size']],
  [{ allowed_status_codes: '200-404', ignored_status_codes: '404' }, ['ignored_status_codes']],
  [{ allowed_status_codes: '2xx' }, ['allowed_status_codes']],
])('the operation %j has a fault at %j', (operation, path) => {
  const { error } = restSystem.config.safeParse(systemOf({ url: 'http://h' }, operation));

  expect(error.issues).toMatchObject([{ path: ['operations', 'it', ...path] }]);
});
