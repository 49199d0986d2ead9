// Addresses are only values here. Nothing in this file opens a socket or asks a name server.
import { afterEach, expect, test } from '@jest/globals';
import { peerAt } from './address-list';
import { OutboundRules } from './outbound';
import { checkNetworkSettings, InboundRules, OPEN_NETWORK } from '.';

const outbound = (settings = {}) => new OutboundRules({ ...OPEN_NETWORK, ...settings });

afterEach(() => {
  delete process.env.TAHINI_ALLOW_LINK_LOCAL;
});

test.each([
  '169.254.0.0',
  '169.254.255.255',
  'fe80::1',
  'fe80::1%eth0',
  '[FEBF::1]',
  '::ffff:169.254.7.7',
  '[::ffff:a9fe:707]',
  '::169.254.7.7',
  '64:ff9b::a9fe:707',
  new URL('http://2851997447').hostname,
  new URL('http://0xa9.0376.7.7').hostname,
])('%s is refused unless an administrator allows link-local addresses', (address) => {
  expect(outbound({ outboundAllow: ['0.0.0.0/0'] }).earlyRefusalOf(address, 80)?.code).toBe(
    'link-local-address',
  );
  expect(outbound({ allowsLinkLocal: true }).earlyRefusalOf(address, 80)).toBeUndefined();
  process.env.TAHINI_ALLOW_LINK_LOCAL = 'true';
  expect(outbound().earlyRefusalOf(address, 80)).toBeUndefined();
});

test.each(['169.253.255.255', '169.255.0.0', '10.0.0.1', '[::1]', 'fec0::1', '169.254.example.com'])(
  '%s passes by default',
  (host) => expect(outbound().refusalOf(peerAt(host, 80))).toBeUndefined(),
);

test.each([
  ['10.0.0.0/8', '10.9.8.7', true],
  ['10.0.0.0/8', '11.0.0.0', false],
  ['10.0.0.0/8', '[::ffff:a09:807]', true],
  ['10.0.0.0/8', '64:ff9b::10.9.8.7', true],
  ['10.0.0.0/8:5432', '10.9.8.7', true],
  ['10.0.0.0/8:80', '10.9.8.7', false],
  ['127.0.0.0/8', '0.0.0.0', true],
  ['::1', '[::]', true],
  ['fd00::/8', 'fd12::1', true],
  ['[fd00::]/8:5432', 'fd12::1', true],
  ['[fd12::1]:80', 'fd12::1', false],
  ['DB.example.com', 'db.EXAMPLE.com.', true],
  ['db.example.com', 'mydb.example.com', false],
  ['*.example.com', 'a.b.example.com', true],
  ['*.example.com', 'example.com', false],
  ['*.example.com', 'badexample.com', false],
  ['blåbær.example', 'xn--blbr-roah.example', true],
])('the rule %s and port 5432 of %s: %s', (rule, host, isMatch) => {
  const codeUnder = (settings) => outbound(settings).refusalOf(peerAt(host, 5432))?.code;

  expect(codeUnder({ outboundDeny: [rule] })).toBe(isMatch ? 'outbound-denied' : undefined);
  expect(codeUnder({ outboundAllow: [rule] })).toBe(isMatch ? undefined : 'outbound-not-allowed');
});

test.each([
  [['10.0.0.1', 'fe80::1', '192.0.2.1'], ['192.0.2.1']],
  [['10.0.0.1'], 'outbound-denied'],
  [['169.254.7.7'], 'link-local-address'],
])('an allowed name that resolves to %j gives the socket %j', async (addresses, given) => {
  const rules = outbound({ outboundAllow: ['api.test'], outboundDeny: ['10.0.0.0/8'] });
  const lookup = rules.lookupFor(80, (_name, _options, callback) =>
    callback(
      null,
      addresses.map((address) => ({ address })),
    ),
  );
  const [error, found] = await new Promise((resolve) =>
    lookup('api.test', { all: true }, (...all) => resolve(all)),
  );

  expect(error?.code ?? found.map(({ address }) => address)).toEqual(given);
});

test.each([
  ['192.0.2.1', '198.51.100.1', '192.0.2.1'],
  ['::ffff:10.0.0.1', undefined, '10.0.0.1'],
  ['10.0.0.1', '203.0.113.9, 198.51.100.1, 10.0.0.2', '198.51.100.1'],
  ['10.0.0.1', '198.51.100.1:50123', '198.51.100.1'],
  ['10.0.0.1', '[2001:db8::1]:50123', '2001:db8::1'],
  ['10.0.0.1', '198.51.100.1, <b>', 'unknown'],
])('a request from %s that is forwarded for %s comes from %s', (socketAddress, forwardedFor, caller) => {
  const rules = new InboundRules({ allowedCallers: ['198.51.100.0/24'], trustedProxies: ['10.0.0.0/8'] });

  expect(rules.callerOf({ socketAddress, forwardedFor })).toBe(caller);
  expect(rules.admits(caller)).toBe(caller === '198.51.100.1');
});

test.each([
  '10.0.0.256',
  '10.0.0',
  '10.0.0.0/33',
  'https://example.com',
  'a.example/8',
  '*',
  'a b',
  'db:0',
  '1::2::3',
])('the rule %j is refused, and its list is named', (rule) =>
  expect(() => checkNetworkSettings({ ...OPEN_NETWORK, outboundDeny: [rule] })).toThrow(
    /^outboundDeny: .* is not an/,
  ),
);

test('a caller cannot be named by host', () => {
  expect(() => checkNetworkSettings({ ...OPEN_NETWORK, allowedCallers: ['office.example'] })).toThrow(
    /only by its address/,
  );
});
