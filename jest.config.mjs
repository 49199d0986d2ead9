import { readFileSync } from 'node:fs';

const readJson = (file) => JSON.parse(readFileSync(new URL(file, import.meta.url), 'utf8'));
const { paths } = readJson('./tsconfig.base.json').compilerOptions;

export default {
  roots: ['apps', 'libs', 'services', 'test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { ...readJson('./.swcrc'), swcrc: false }] },
  moduleNameMapper: {
    ...Object.fromEntries(Object.entries(paths).map(([name, [file]]) => [`^${name}$`, `<rootDir>/${file}`])),
    // Fastify's middleware plugin, which Nest loads and Tahini skips, requires an ES module. Jest cannot do that.
    '^path-to-regexp$': '<rootDir>/node_modules/path-to-regexp/dist/index.js',
  },
  testEnvironment: './test/support/environment.mjs',
  globalSetup: './test/support/global-setup.mjs',
  globalTeardown: './test/support/global-teardown.mjs',
  testSequencer: './test/support/sequencer.mjs',
  maxWorkers: 2,
  // Jest never frees a test file's ES modules, and a large heap slows every later file.
  workerIdleMemoryLimit: '600MB',
  testTimeout: 120_000,
};
