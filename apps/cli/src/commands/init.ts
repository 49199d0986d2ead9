import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { publishedSchema } from '@tahini/config';
import { Problem } from '@tahini/problem';
import { specSchema } from '@tahini/verify';
import { loadPlugins } from '../hub/load-plugins';
import { say } from '../messages';
import { STARTER_PROJECT } from './starter-project';

const SETTINGS_FILE = '.vscode/settings.json';
const [CONFIG_SCHEMA, SPEC_SCHEMA] = ['.vscode/config.schema.json', '.vscode/test.schema.json'];

const pretty = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

const SETTINGS = pretty({
  'json.schemas': [
    { fileMatch: ['*.conf.json'], url: `./${CONFIG_SCHEMA}` },
    { fileMatch: ['expected/*.test.json'], url: `./${SPEC_SCHEMA}` },
  ],
});

function refuseTaken(folder: string): void {
  const taken = ['pipes', 'systems', ...Object.keys(STARTER_PROJECT)].find((file) =>
    existsSync(join(folder, file)),
  );
  if (taken === undefined) return;
  throw new Problem('project-exists', {
    at: { file: join(folder, taken) },
    problem: 'This exists already, so nothing was written.',
    remedy: 'Name another folder, or add --editor to write only the schemas.',
  });
}

export async function init(folder: string, { editor }: { editor?: boolean }): Promise<void> {
  if (!editor) refuseTaken(folder);
  const hasSettings = existsSync(join(folder, SETTINGS_FILE));
  const { connectors } = await loadPlugins(folder);
  const files = {
    ...(!editor && STARTER_PROJECT),
    ...(!hasSettings && { [SETTINGS_FILE]: SETTINGS }),
    [CONFIG_SCHEMA]: `${JSON.stringify(publishedSchema(connectors))}\n`,
    [SPEC_SCHEMA]: pretty(specSchema()),
  };
  for (const [file, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeFile(join(folder, file), text);
    console.log(join(folder, file));
  }
  if (hasSettings) say(`${SETTINGS_FILE} is left as it is. To use the schemas, it needs:\n${SETTINGS}`);
  if (!editor) say(`Try "tahini test ${folder}", and then "tahini start ${folder}".`);
}
