import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';

import { beforeAll, expect, test } from '@jest/globals';
import { decode, encodeSorted } from '@tahini/entity';
import { expectPage } from '@tahini/testing';
import { exampleSetting } from './examples';
import { catalogue, compileTransform, MemoryDatasets, referencePage } from './index';

const secrets = { password: 'low tide' };

beforeAll(async () => {
  const pem = (type) => ({ type, format: 'pem' });
  const rsa = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: pem('spki'),
    privateKeyEncoding: pem('pkcs1'),
  });
  const pgp = JSON.parse(
    execFileSync(process.execPath, [
      '-e',
      `require('openpgp').generateKey({ userIDs: [{ name: 'test' }], passphrase: 'low tide' })
        .then((keys) => console.log(JSON.stringify(keys)))`,
    ]),
  );
  Object.assign(secrets, {
    'rsa-public': rsa.publicKey,
    'rsa-private': rsa.privateKey,
    'pgp-public': pgp.publicKey,
    'pgp-private': pgp.privateKey,
  });
});

const examples = catalogue.flatMap(({ kind, examples }) =>
  examples.map(([call, gives]) => [call, gives, kind]),
);

test.each(examples)('%s gives %s', (call, gives, kind) => {
  const rule = kind === 'transform' ? decode(call) : ['add', 'result', decode(call)];
  const compiled = compileTransform({ ...decode(exampleSetting.rules), default: rule });
  const source = decode(exampleSetting.source);
  const environment = {
    datasets: new MemoryDatasets(decode(exampleSetting.datasets)),
    secret: (name) => secrets[name],
  };
  const output = [];
  compiled.run(source, environment, output);

  for (const entities of [output, compiled.trace(source, environment).entities]) {
    expect(encodeSorted(kind === 'transform' ? entities : entities[0].result)).toBe(
      encodeSorted(decode(gives)),
    );
  }
  expect(source).toEqual(decode(exampleSetting.source));
});

test('the language is complete, and all of it has examples', () => {
  const count = (kind) =>
    catalogue.filter((entry) => entry.kind === kind && entry.examples.length > 0).length;
  expect([count('function'), count('transform')]).toEqual([150, 20]);
});

test('the reference page is up to date', () => expectPage('dtl-functions.md', referencePage()));
