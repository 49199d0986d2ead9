import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { createFolder, eventually, INSTALL_MS, pipe, runset, startHub } from '@tahini/testing';

const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd })).stdout;

async function bundledPackages(dist) {
  const files = (await readdir(dist)).filter((file) => file.endsWith('.js'));
  const texts = await Promise.all(files.map((file) => readFile(join(dist, file), 'utf8')));
  const paths = texts.flatMap((text) => [...text.matchAll(/^\/\/ .*node_modules\/((?:@[^/]+\/)?[^/]+)/gm)]);
  return [...new Set(paths.map(([, name]) => name))];
}

test(
  'the packed package runs the example, and a plugin made against it adds a source and a long node',
  async () => {
    await using folder = await createFolder({ 'package.json': { private: true } });
    const [installed, plugins] = [join(folder.path, 'node_modules/tahini'), join(folder.path, 'plugins')];
    const [program, plugin] = [join(folder.path, 'node_modules/.bin/tahini'), join(plugins, 'acme')];
    const packed = await run(
      '.',
      'npm',
      'pack',
      '--silent',
      '--ignore-scripts',
      '--pack-destination',
      folder.path,
    );
    await run(
      folder.path,
      'npm',
      'install',
      '--prefer-offline',
      '--no-audit',
      '--ignore-scripts',
      `./${packed.trim()}`,
    );
    await run(folder.path, program, 'plugin', 'new', plugin);

    const types = ['--typeRoots', resolve('node_modules/@types')];
    const checks = Promise.all([
      run(plugin, process.execPath, '--test', '--test-reporter=tap'),
      run(plugin, resolve('node_modules/.bin/tsc'), ...types).catch(({ stdout }) => stdout),
    ]);
    checks.catch(() => undefined);
    await using hub = await startHub({ program, options: ['--example'], env: { TAHINI_PLUGINS: plugins } });
    await eventually(async () => expect(await hub.live('invoices')).toHaveLength(120));
    expect(await (await fetch(`${hub.url}/pipes`)).text()).toContain('/_next/static/');

    await hub.request('POST', '/api/pipes', [pipe('greetings', { type: 'acme.greetings', names: ['Ada'] })]);
    const steps = {
      pickers: ['greetings'],
      pipelines: [{ type: 'acme.countdown', config: { seconds: 0.5 } }],
    };
    await hub.query('mutation ($text: String!) { saveRunset(text: $text) { id } }', {
      text: JSON.stringify(runset('launch', steps)),
    });
    const { id } = (await hub.query('mutation { startRunset(id: "launch") { id } }')).startRunset;
    const ended = await eventually(async () => {
      const { runsetRun } = await hub.query(`{ runsetRun(id: ${id}) { finishedAt error steps { status } } }`);
      expect(runsetRun.finishedAt).not.toBeNull();
      return runsetRun;
    });
    expect(ended).toMatchObject({ error: null, steps: [{ status: 'SUCCEEDED' }, { status: 'SUCCEEDED' }] });
    expect(await hub.live('greetings')).toMatchObject([{ _id: 'Ada', text: 'Hello, Ada!' }]);
    expect(hub.stderr).toBe('');
    expect(await checks).toEqual([expect.stringMatching(/# pass 3\n# fail 0/), '']);

    const { dependencies } = await (await fetch(`${hub.url}/licences.json`)).json();
    const bundled = await bundledPackages(join(installed, 'dist'));
    expect(bundled).toContain('@apollo/gateway');
    expect(bundled.filter((name) => !dependencies.some((each) => each.name === name))).toEqual([]);
  },
  INSTALL_MS,
);
