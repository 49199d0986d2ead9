import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type ConfigDocument,
  fileOf,
  joinConfigs,
  keyOf,
  parseVariables,
  profileFile,
  type Project,
  readTextFile,
  writeVariables,
} from '@tahini/config';
import type { Difference } from './differences';
import { replaceFile } from './replace-file';

async function writeProfile(folder: string, file: string, differences: readonly Difference[]): Promise<void> {
  const path = join(folder, file);
  const variables = new Map(
    existsSync(path) ? parseVariables({ file, text: await readTextFile(path, file) }) : [],
  );
  for (const { id, inHub } of differences) {
    if (inHub) variables.set(id, inHub.text);
    else variables.delete(id);
  }
  await replaceFile(path, writeVariables(variables));
}

/** Ids that differ only in case are one file name on macOS and Windows. */
const vacant = (path: string): string =>
  existsSync(path) ? vacant(path.replace(/(?=\.conf\.json$)/, '_')) : path;

/** Gives the folder the hub's side of each difference. A config stays in its file, and other files are not touched. */
export async function writeProject(
  { folder, documents }: Project,
  profile: string | undefined,
  differences: readonly Difference[],
): Promise<void> {
  const files = new Map<string, Map<string, string>>();
  const textsIn = (file: string): Map<string, string> =>
    files.get(file) ?? files.set(file, new Map()).get(file)!;
  for (const document of documents) textsIn(document.file!).set(keyOf(document), document.text);

  const known = new Set(files.keys());
  const touched = new Set<string>();
  for (const difference of differences.filter(({ kind }) => kind !== 'variable')) {
    const { inFolder, inHub } = difference;
    const file = inFolder?.file ?? fileOf(inHub as ConfigDocument);
    if (inHub) textsIn(file).set(keyOf(difference), inHub.text);
    else textsIn(file).delete(keyOf(difference));
    touched.add(file);
  }
  for (const file of touched) {
    const texts = [...textsIn(file).values()];
    if (texts.length === 0) await rm(join(folder, file));
    else
      await replaceFile(
        known.has(file) ? join(folder, file) : vacant(join(folder, file)),
        joinConfigs(texts).replace(/(?<!\n)$/, '\n'),
      );
  }
  const variables = differences.filter(({ kind }) => kind === 'variable');
  if (variables.length > 0) await writeProfile(folder, profileFile(profile), variables);
}
