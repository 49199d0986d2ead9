// Bundles the command and every service into dist/. A bundle starts several times faster than loose modules.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cp, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';

const { version, dependencies } = JSON.parse(await readFile('package.json', 'utf8'));

/** esbuild cannot emit the decorator metadata that Nest and TypeORM read. */
const decorators = {
  name: 'decorators',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) =>
      /^\s*@[A-Z]/m.test(await readFile(path, 'utf8'))
        ? { contents: (await transformFile(path)).code, loader: 'js' }
        : undefined,
    );
  },
};

/** graphql refuses objects from a second copy of itself, and Apollo requires its CommonJS files by path. */
const oneGraphql = {
  name: 'one-graphql',
  setup(bundler) {
    const { resolve } = createRequire(import.meta.url);
    bundler.onResolve({ filter: /^graphql(\/|$)/ }, ({ path }) => ({ path: resolve(path) }));
  },
};

/** Nest reads Apollo's version from a file at run time, in a way that esbuild does not follow. */
const apolloVersion = {
  name: 'apollo-version',
  setup(bundler) {
    bundler.onLoad({ filter: /graphql-federation\.factory\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace(
        /nodeRequire(?=\('@apollo\/subgraph\/package)/,
        'require',
      ),
    }));
  },
};

/** Apollo's gateway imports these to report on its use and to call its maker's services. It does neither here. */
const withoutTelemetry = {
  name: 'without-telemetry',
  setup(bundler) {
    const filter = /^(@opentelemetry\/(sdk|resource|exporter|semantic)|make-fetch-happen$|node-fetch$)/;
    bundler.onResolve({ filter }, ({ path, importer }) =>
      importer.includes('@apollo/gateway') ? { path, namespace: 'left-out' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'left-out' }, () => ({ contents: '' }));
  },
};

/** Nest loads these only for features that Tahini does not use, and BullMQ's packer does without its native part. */
const optional = [
  '@fastify/cors',
  '@fastify/multipart',
  '@fastify/view',
  '@nestjs/microservices',
  '@nestjs/platform-express',
  '@nestjs/websockets',
  'class-transformer',
  'class-validator',
  'msgpackr-extract',
  'ts-morph',
];

/** Changes with any code that decides what a rule gives. See libs/engine/src/pump/sieve.ts. */
async function rulesDigest() {
  const digest = createHash('sha256').update(await readFile('package-lock.json'));
  for (const folder of ['libs/dtl/src', 'libs/entity/src']) {
    const files = (await readdir(folder, { recursive: true })).filter((file) =>
      /(?<!\.test)\.ts$/.test(file),
    );
    for (const file of files.sort()) digest.update(await readFile(`${folder}/${file}`));
  }
  return digest.digest('hex');
}

/** Their manifests and icons. Their code is bundled with the hub's, and shares its SDK. */
async function copyShippedPlugins() {
  const entries = await readdir('plugins', { withFileTypes: true }).catch(() => []);
  const plugins = [];
  for (const { name } of entries.filter((entry) => entry.isDirectory())) {
    const json = JSON.parse(await readFile(`plugins/${name}/package.json`, 'utf8'));
    await mkdir(`dist/plugins/${name}`, { recursive: true });
    await writeFile(
      `dist/plugins/${name}/package.json`,
      JSON.stringify({ ...json, type: 'module', main: 'index.js' }),
    );
    for (const { icon } of [json.tahini, ...(json.tahini.nodes ?? [])])
      if (icon) await cp(`plugins/${name}/${icon}`, `dist/plugins/${name}/${icon}`);
    plugins.push({ name, json });
  }
  return plugins;
}

const old = await readdir('dist').catch(() => []);
await Promise.all(old.filter((file) => file.endsWith('.js')).map((file) => rm(`dist/${file}`)));
await rm('dist/plugins', { recursive: true, force: true });
const shipped = await copyShippedPlugins();

await build({
  entryPoints: {
    tahini: 'apps/cli/src/main.ts',
    'worker-thread': 'apps/cli/src/hub/worker-thread.ts',
    'transform-thread': 'apps/cli/src/commands/transform-thread.ts',
    'preview-thread': 'apps/cli/src/hub/preview-thread.ts',
    sdk: 'libs/plugins/src/sdk.ts',
    'probe-thread': 'libs/plugins/src/probe-thread.ts',
    'sdk-hooks': 'libs/plugins/src/sdk-hooks.ts',
    ...Object.fromEntries(
      shipped.map(({ name, json }) => [`plugins/${name}/index`, `plugins/${name}/${json.main}`]),
    ),
    compose: 'apps/cli/src/hub/compose.ts',
  },
  outdir: 'dist',
  alias: { 'tahini/sdk': './libs/plugins/src/sdk.ts' },
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // Users install these, which load native code or their own files by path. All others are development dependencies.
  external: [...Object.keys(dependencies), ...optional],
  // Nest names GraphQL types after their classes.
  keepNames: true,
  define: {
    'process.env.NODE_ENV': '"production"',
    'process.env.TAHINI_VERSION': JSON.stringify(version),
    'process.env.TAHINI_RULES_DIGEST': JSON.stringify(await rulesDigest()),
  },
  mainFields: ['module', 'main'],
  banner: {
    // esbuild does not keep the order of imports across chunks, and decorators need reflect-metadata first.
    js: "import 'reflect-metadata'; import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
  plugins: [decorators, oneGraphql, apolloVersion, withoutTelemetry],
  logLevel: 'warning',
});

const composing = spawnSync(process.execPath, ['dist/compose.js'], { stdio: 'inherit' });
await rm('dist/compose.js');
process.exitCode = composing.status ?? 1;
