import { SDK_VERSION } from '@tahini/sdk';

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

const packageOf = (id: string, installation: string): object => ({
  name: `tahini-plugin-${id}`,
  version: '0.1.0',
  description: 'Greets people, and counts down.',
  type: 'module',
  main: 'index.js',
  files: ['index.js', 'icon.svg'],
  scripts: { test: 'node --test', typecheck: 'tsc' },
  devDependencies: { '@types/node': '^20.19.0', tahini: `file:${installation}`, typescript: '^6.0.0' },
  tahini: {
    sdk: SDK_VERSION,
    id,
    title: id,
    icon: 'icon.svg',
    properties: { greeting: 'Hello' },
    sources: [`${id}.greetings`],
    nodes: [
      {
        type: `${id}.countdown`,
        title: 'Count down',
        description: 'Waits, and holds no worker meanwhile.',
        config: {
          type: 'object',
          properties: {
            seconds: { type: 'number', minimum: 0, default: 2, description: 'How long it takes.' },
          },
        },
      },
    ],
  },
});

const moduleOf = (
  id: string,
): string => `import { defineNode, definePlugin, defineSource, z } from 'tahini/sdk';

let greeting = '';

const greetings = defineSource({
  type: '${id}.greetings',
  summary: 'Gives a greeting for each name.',
  config: z.object({
    names: z.array(z.string()).default(['Ada', 'Grace']).describe('Whom to greet.'),
  }),
  example: { names: ['Ada', 'Grace'] },
  onlyReads: () => true,
  // Yield entities in batches as they come, and throw unless you reach the end: the hub deletes what it is not given.
  async *read({ names }, { log }) {
    log(\`Greeting \${names.length} people.\`);
    yield names.map((name) => ({ _id: name, text: \`\${greeting}, \${name}!\` }));
  },
});

/**
 * The types are those of a step's config, of its task in the other system (it has none), and of the handle.
 * @type {import('tahini/sdk').NodeDefinition<{ seconds: number }, unknown, { endsAt: number }>}
 */
const countdown = defineNode({
  // Start the task in the other system here. The hub stores what you give, so it outlives a restart.
  submit({ config, log }) {
    log(\`Counting down from \${config.seconds}.\`);
    return { endsAt: Date.now() + 1000 * config.seconds };
  },
  status({ config }, { endsAt }) {
    const left = (endsAt - Date.now()) / 1000;
    return left > 0 ? { state: 'running', progress: 1 - left / config.seconds } : { state: 'succeeded' };
  },
  async result({ config, results }) {
    await results.table('countdown', [{ seconds: config.seconds, message: \`\${greeting}!\` }]);
  },
  cancel({ log }) {
    log('The countdown is off.');
  },
});

export default definePlugin({
  init(properties) {
    greeting = String(properties.greeting);
  },
  sources: [greetings],
  nodes: { '${id}.countdown': countdown },
});
`;

const testOf = (id: string): string => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testPlugin } from 'tahini/sdk';

const kit = await testPlugin(new URL('.', import.meta.url), { properties: { greeting: 'Hei' } });

test('the source greets each name', async () => {
  assert.deepEqual(await kit.read('${id}.greetings', { names: ['Ada'] }), [{ _id: 'Ada', text: 'Hei, Ada!' }]);
});

test('the countdown ends with a table', async () => {
  const { state, error, results } = await kit.runNode('${id}.countdown', { seconds: 0.05 });

  assert.equal(state, 'succeeded', error);
  assert.deepEqual(results.countdown, { kind: 'table', rows: [{ seconds: 0.05, message: 'Hei!' }] });
});

test('the countdown can be cancelled', async () => {
  const { state, log } = await kit.runNode('${id}.countdown', { seconds: 60 }, { cancelAfterPolls: 1 });

  assert.equal(state, 'cancelled');
  assert.equal(log.at(-1), 'The countdown is off.');
});
`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#b7791f" stroke-width="2" stroke-linecap="round">
  <circle cx="12" cy="13" r="8" />
  <path d="M12 9v4l3 2M9 2h6" />
</svg>
`;

/** What `tahini plugin new` writes. It is JavaScript that TypeScript checks, so it runs with no build. */
export const starterPlugin = (id: string, installation: string): Record<string, string> => ({
  'package.json': json(packageOf(id, installation)),
  'index.js': moduleOf(id),
  'index.test.js': testOf(id),
  'icon.svg': ICON,
  'tsconfig.json': json({
    compilerOptions: {
      module: 'nodenext',
      target: 'es2023',
      types: ['node'],
      strict: true,
      checkJs: true,
      noEmit: true,
      skipLibCheck: true,
    },
  }),
  '.gitignore': 'node_modules/\n',
});
