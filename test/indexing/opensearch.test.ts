import { jest } from '@jest/globals';
import { INSTALL_MS, startOpenSearch } from '@tahini/testing';
import { hubSuite } from './hub-suite';
import { migrationSuite } from './migration-suite';
import { genomicsSuite } from './genomics-suite';
import { sinkSuite } from './sink-suite';

// Five tests at a time make indexes on one node.
jest.setTimeout(120_000);

// OpenSearch is slow to start, so this is the only file that starts it. Each suite gets it as a function.
let server;
beforeAll(async () => {
  server = await startOpenSearch();
}, INSTALL_MS);
afterAll(() => server?.[Symbol.asyncDispose]());

describe('the elasticsearch sink', () => sinkSuite(() => server));
describe('a mapping migration', () => migrationSuite(() => server));
describe('the genomics example', () => genomicsSuite(() => server));
describe('the built hub', () => hubSuite(() => server));
