import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { decode } from '@tahini/entity';
import { SignJWT } from 'jose';
import { htmlOfPieces } from './compile';
import { compileTemplate } from './template';

const variables = decode(`{
  "name": "Åse Ødegård", "n": 7, "big": 9007199254740993, "x": 2.5, "no": null, "yes": true, "beløp": 12,
  "tags": ["b", "A", "c"], "dict": {"b": 1, "a": "<x>"}, "link": "https://h/a?b=1",
  "docks": [{"id": 1, "open": true, "name": "Pier"}, {"id": 2, "open": false, "name": "quay"}],
  "price": "~f4000000000000000000.00000007", "built": "~t2024-05-01T08:00:00.25Z"
}`);
const render = (source, more = {}, options?) => compileTemplate(source, options).render([more, variables]);

// The results are those of Python's Jinja 3.1.
test.each([
  ['Hi {{ name }}, {{ n }} {{ x }} {{ no }} {{ yes }} {{ missing }}.', 'Hi Åse Ødegård, 7 2.5 None True .'],
  [
    '{{ beløp }} {{ tags }} {{ dict }} {{ ["it\'s", \'a"b\', 2.0] }}',
    "12 ['b', 'A', 'c'] {'b': 1, 'a': '<x>'} [\"it's\", 'a\"b', 2.0]",
  ],
  [
    '{{ big + 2 }} {{ 9007199254740993 * 10 }} {{ big // 10 }} {{ 2 ** 70 }} {{ big | int }} {{ big | tojson }}',
    '9007199254740995 90071992547409930 900719925474099 1180591620717411303424 9007199254740993 9007199254740993',
  ],
  [
    '{{ 7 / 2 }} {{ 4 / 2 }} {{ -7 // 2 }} {{ -7 % 3 }} {{ x * 2 }} {{ 0.1 + 0.2 }} {{ -n }} {{ n -1 }} {{ 2 ** -1 }}',
    '3.5 2.0 -4 2 5.0 0.30000000000000004 -7 6 0.5',
  ],
  [
    "{{ 'a' ~ n ~ no }} {{ 'a' + 'b' }} {{ 'ab' * 2 }} {{ [1] + [2] }} {{ 'a' ~ n * 2 }}",
    'a7None ab abab [1, 2] a14',
  ],
  [
    "{{ 1 < n < 9 }} {{ 1 < n < 3 }} {{ n == 7.0 }} {{ 'a' in dict }} {{ 'A' not in tags }} {{ 'se' in name }}",
    'True False True True False True',
  ],
  ["{{ no or 'b' }} {{ n and 'c' }} {{ not tags }} {{ 'a' if [] else 'b' }} {{ 'a' if 0 }}", 'b c False b '],
  [
    "{{ tags[-1] }} {{ tags.0 }} {{ tags[1:] }} {{ name[:3] }} {{ name[::-1] }} {{ tags[2:0:-1] }} {{ name[-2::-3] }} {{ docks[0]['name'] }}",
    "c b ['A', 'c'] Åse drågedØ esÅ ['c', 'A'] re Å Pier",
  ],
  ['{% if missing is defined %}a{% elif no is none %}b{% else %}c{% endif %}', 'b'],
  [
    "{{ n is odd }} {{ n is divisibleby(7) }} {{ n is not in([1]) }} {{ x is float }} {{ dict is mapping }} {{ 'a' is lower }}",
    'True True True True True True',
  ],
  ["{% for tag in tags %}{{ loop.index }}{{ tag }}{{ ',' if not loop.last }}{% endfor %}", '1b,2A,3c'],
  [
    '{% for dock in docks if dock.id > 5 %}a{% else %}none{% endfor %} {% for k, v in dict.items() %}{{ k }}={{ v }};{% endfor %}',
    'none b=1;a=<x>;',
  ],
  [
    '{% set a = 1 %}{% set ns = namespace(sum=0) %}{% for i in range(1, 7, 2) %}{% set a = i %}{% set ns.sum = ns.sum + i %}{% endfor %}{{ a }} {{ ns.sum }}',
    '1 9',
  ],
  [
    '{% set text %}a{{ n }}{% endset %}{% filter upper %}{{ text }}{% endfilter %} {#- note -#} {% raw %}{{ n }}{% endraw %} _U65U_',
    'A7{{ n }} _U65U_',
  ],
  ["{{ missing | default('a') }} {{ no | default('a') }} {{ '' | d('a', true) }}", 'a None a'],
  [
    "{{ name | upper }} {{ 'aB cD-e' | title }} {{ 'aB' | capitalize }} {{ ' a ' | trim }} {{ 'aaa' | replace('a', '$&', 2) }} {{ name | length }} {{ name | wordcount }}",
    'ÅSE ØDEGÅRD Ab Cd-E Ab a $&$&a 11 2',
  ],
  [
    "{{ 'one two three four' | truncate(9, leeway=0) }} {{ 'one two three' | truncate(9, true, '…', 0) }} {{ 'a\\nb' | indent(2) }}",
    'one... one two … a\n  b',
  ],
  [
    "{{ 'a b/c&ø!' | urlencode }} {{ dict | urlencode }} {{ dict.a | e }}",
    'a%20b/c%26%C3%B8%21 b=1&a=%3Cx%3E &lt;x&gt;',
  ],
  [
    '{{ dict | tojson }} {{ name | tojson }} {{ docks[0] | tojson(indent=2) }}',
    '{"a": "\\u003cx\\u003e", "b": 1} "\\u00c5se \\u00d8deg\\u00e5rd" {\n  "id": 1,\n  "name": "Pier",\n  "open": true\n}',
  ],
  [
    "{{ '42' | int + 1 }} {{ '4.9' | int }} {{ 'x' | int(5) }} {{ '1.50' | float }} {{ -3 | abs }}",
    '43 4 5 1.5 3',
  ],
  [
    "{{ 2.5 | round }} {{ 2.675 | round(2) }} {{ 1250 | round(-2) }} {{ 2.1 | round(0, 'ceil') }} {{ -2.1 | round(0, 'floor') }}",
    '2.0 2.67 1200 3.0 -3.0',
  ],
  [
    "{{ '%s-%03d %.2f %x %%' | format('a', n, x, 255) }} {{ '%-3s|' % 'a' }} {{ '{}/{id:04d}/{:.1f}'.format('a', x, id=n) }}",
    'a-007 2.50 ff % a  | a/0007/2.5',
  ],
  [
    "{{ tags | sort }} {{ tags | sort(reverse=true) | first }} {{ tags | max }} {{ [1, 2, 1] | unique | list }} {{ tags | reverse | join('-') }}",
    "['A', 'b', 'c'] c c [1, 2] c-A-b",
  ],
  [
    "{{ docks | map(attribute='name') | map('upper') | join(',') }} {{ docks | sum(attribute='id') }} {{ docks | join('+', attribute='id') }}",
    'PIER,QUAY 3 1+2',
  ],
  [
    "{{ docks | selectattr('open') | list | length }} {{ (docks | rejectattr('id', 'eq', 1) | first).name }} {{ [1, 2, 3] | select('odd') | list }}",
    '1 quay [1, 3]',
  ],
  [
    "{{ link.split('?')[0] }} {{ 'a,b,c'.rsplit(',', 1) }} {{ ' a  b '.split() }} {{ 'xxaxx'.lstrip('x') }} {{ link.startswith(('ftp', 'http')) }} {{ '-7'.zfill(4) }}",
    "https://h/a ['a,b', 'c'] ['a', 'b'] axx True -007",
  ],
  [
    "{{ dict.get('z', 3) }} {{ dict.keys() | list }} {{ '-'.join(tags) }} {{ {'a': {'b': 1} }.a.b }} {% for k, v in dict | dictsort %}{{ k }}{% endfor %}",
    "3 ['b', 'a'] b-A-c 1 ab",
  ],
])('%s', (source, text) => expect(render(source)).toBe(text));

test.each([
  [
    '{{ price }} {{ price * 2 }} {{ [price] | tojson }}',
    '4000000000000000000.00000007 8000000000000000000.00000014 [4000000000000000000.00000007]',
  ],
  [
    "{{ ('0:' + 'key') | bytes | base64_encode }} {{ 'a2V5' | base64_decode | base64_encode }}",
    'MDprZXk= a2V5',
  ],
  ['{{ (1738756240000 * 1000 * 1000) | datetime | datetime_format }}', '2025-02-05T11:50:40Z'],
  ["{{ built }} {{ built | datetime_format('%H:%M', 'Europe/Oslo') }}", '2024-05-01T08:00:00.25Z 10:00'],
  [
    "{{ (built + timedelta(hours=48)).strftime('%Y-%m-%d') }} {{ built.isoformat() }}",
    '2024-05-03 2024-05-01T08:00:00.250000',
  ],
  ['{{ now() - built > timedelta(days=1) }} {{ built.year }}', 'True 2024'],
  ["{{ missing.a.b.split('?')[0] }}", ''],
  ["{{ ' a  b  c '.split(none, 1) }} {{ ' a  b  c '.rsplit(none, 1) }}", "['a', 'b  c '] [' a  b', 'c']"],
])('%s', (source, text) => expect(render(source)).toBe(text));

test('HTML escapes values, but not twice and not those marked safe', () => {
  const template = compileTemplate("<b>{{ a }} {{ a | e }} {{ a | safe }} {{ '<i>' ~ a }}");

  expect(htmlOfPieces(template.pieces({ a: '<' }))).toBe('<b>&lt; &lt; < <i>&lt;');
});

test('neither a secret nor a value is taken for Jinja', () => {
  const secret = (name) => `{{ n }}{#${name}`;

  expect(render("$SECRET(a) {{ secret('b') }} {{ data }}", { data: '{{ n }}$SECRET(c)' }, { secret })).toBe(
    '{{ n }}{#a {{ n }}{#b {{ n }}$SECRET(c)',
  );
});

test.each([
  '{{ constructor }}{{ toString }}{{ __proto__ }}{{ globalThis }}{{ process }}',
  "{{ dict.constructor }}{{ dict['__proto__'] }}{{ name.length }}{{ tags.push }}{{ built.nanoseconds }}{{ range.name }}",
])('%s finds nothing of JavaScript', (source) => expect(render(source)).toBe(''));

test.each([
  ['{{ name', 'not a valid Jinja template'],
  ['{% if n %}a', 'not closed'],
  ['{{ name | uper }}', 'Did you mean "upper"?'],
  ["{{ name.constructor('a') }}", 'method "constructor" is not supported'],
  ["{{ dict['get']('a') }}", 'Only a function or a method'],
  ['{% macro a() %}{% endmacro %}', 'macro is not supported'],
  ["{% include 'a' %}", 'include'],
  ['{% set dict.a = 1 %}', 'not a namespace'],
  ['{{ missing + 1 }}', 'does not work on an undefined value and a number'],
  ['{{ n / 0 }}', 'divided by zero'],
  ['{{ name | trim(side=1) }}', 'In "trim": The argument "side"'],
  ["{{ secret('a') }}", 'cannot use secrets'],
  [`{{ ${'('.repeat(50_000)}1${')'.repeat(50_000)} }}`, 'not a valid Jinja template'],
])('faulty template %# gets a clear message', (source, message) =>
  expect(() => render(source)).toThrow(message),
);

test.each([
  '{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}',
  '{{ range(10 ** 12) }}',
  '{{ range(1, 2, 0) }}',
  "{{ 'a' * 10 ** 10 }}",
  '{{ 9 ** (9 ** 9) }}',
  "{{ '%999999999s' % 'a' }}",
  "{{ ('a' * 99999) | replace('a', 'b' * 99999) }}",
  "{% set ns = namespace(a='a') %}{% for i in range(99) %}{% set ns.a = ns.a ~ ns.a %}{% endfor %}",
  '{% set ns = namespace(a=9) %}{% for i in range(99) %}{% set ns.a = ns.a * ns.a %}{% endfor %}',
  '{% set ns = namespace(a=1) %}{% for i in range(99) %}{% set ns.a = [ns.a, ns.a] %}{% endfor %}{{ ns.a }}',
  '{% set ns = namespace() %}{% set ns.a = ns %}{{ ns }}',
])('%s is stopped', (source) => expect(() => render(source)).toThrow(/too much|digits|too deep/));

test('nested comparisons compile without doubling', () => {
  expect(compileTemplate(`{{ ${'0 < ('.repeat(60)}n${') < 2'.repeat(60)} }}`).names).toEqual(new Set(['n']));
});

describe('decode_jwt', () => {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = publicKey.export({ type: 'spki', format: 'pem' });
  const signed = (claims) =>
    new SignJWT({ sub: 'ann', ...claims }).setProtectedHeader({ alg: 'ES256' }).sign(privateKey);
  const subject = (jwt, args = "key=key, algorithms=['ES256']") =>
    render(`{{ (jwt | decode_jwt(${args})).sub }}`, { jwt, key });

  test('gives the claims of a token that is signed with the key', async () => {
    expect(subject(await signed({}))).toBe('ann');
    expect(subject(await signed({ exp: 1 }), 'verify=false')).toBe('ann');
  });

  test('refuses any other', async () => {
    const [good, other] = [await signed({}), await signed({ sub: 'bo' })];
    const [expired, foreign] = [await signed({ exp: 1 }), await signed({ aud: 'b' })];

    expect(() => subject(other.replace(/[^.]*$/, good.split('.')[2]))).toThrow('signature is wrong');
    expect(() => subject(good, 'key=key')).toThrow('algorithm');
    expect(() => subject(expired)).toThrow('expired');
    expect(() => subject(foreign)).toThrow('audience');
    expect(() => subject(good, "jwks_url='a'")).toThrow('"jwks_url" is not supported');
  });
});
