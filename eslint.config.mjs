import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** What each layer may import. No service imports another: only the command wires them together. */
const libraries = ['base', 'language', 'connectors', 'data', 'engine'];
const mayImport = {
  base: ['base'],
  language: ['base', 'language'],
  connectors: ['base', 'language'],
  data: ['base', 'language'],
  engine: libraries,
  service: libraries,
  plugin: ['engine'],
  studio: ['base', 'language'],
  cli: [...libraries, 'service'],
  test: [...libraries, 'service'],
  testing: [...libraries, 'service'],
};

const boundaries = (allow) => ({
  '@nx/enforce-module-boundaries': [
    'error',
    {
      allow,
      // Any project's tests may import the test support, whatever that imports.
      ignoredCircularDependencies: [['!testing', 'testing']],
      // The command loads each part only when it is asked for, so that it starts quickly.
      checkDynamicDependenciesExceptions: ['@tahini/*'],
      depConstraints: Object.entries(mayImport).map(([layer, allowed]) => ({
        sourceTag: `layer:${layer}`,
        onlyDependOnLibsWithTags: allowed.map((each) => `layer:${each}`),
      })),
    },
  ],
});

// The rules that need types are in .oxlintrc.json. ESLint takes minutes and 4 GB for them.
export default defineConfig(
  globalIgnores(['dist', '.nx', '**/.next', '**/.tahini', '**/next-env.d.ts']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [typescript.configs.recommended],
    plugins: { '@nx': nx },
    rules: boundaries([]),
  },
  {
    files: ['**/*.test.ts', 'test/**/*.ts', '{apps,libs}/*/test/*.ts'],
    rules: boundaries(['@tahini/testing', '../../libs/connectors/test/*', '../../plugins/*']),
  },
  {
    files: ['{apps,libs,services}/*/src/**/*.{ts,tsx}'],
    ignores: ['**/*.test.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['apps/studio/**/*.{ts,tsx}'],
    extends: [reactHooks.configs.flat.recommended],
    languageOptions: { globals: globals.browser },
  },
);
