import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { Problem } from '@tahini/problem';
import type { ProjectFiles } from '@tahini/sdk';

function stepsInside(folder: string, path: string): string[] | undefined {
  const inside = relative(folder, path);
  const steps = inside.split(sep);
  return isAbsolute(inside) || steps[0] === '..' ? undefined : steps;
}

async function locate(file: string, folder: string | null, dataDir: string | undefined): Promise<string> {
  const refuse = (code: string, problem: string, remedy: string): never => {
    throw new Problem(code, { at: { file }, problem, remedy });
  };
  if (folder === null) {
    return refuse(
      'no-project',
      'The hub has no project folder.',
      'Start it with one, or give the source a "system".',
    );
  }
  const hubData = dataDir && (await realpath(dataDir));
  const check = (path: string): string => {
    const steps = stepsInside(folder, path);
    if (!steps) refuse('outside-project', 'This is outside the project folder.', 'Move the file into it.');
    const isHubData = hubData && stepsInside(hubData, path) && !stepsInside(hubData, folder);
    if (
      steps!.some((step) => step.startsWith('.')) ||
      isHubData ||
      path === resolve(hubData ?? '', 'hub.key')
    ) {
      refuse(
        'private-file',
        "A source reads neither hidden files nor the hub's own.",
        'Move or rename the file.',
      );
    }
    return path;
  };
  const missing = (): never =>
    refuse('no-file', 'The project has no such file.', 'Give a path from the project folder.');
  // Checked again once links are followed.
  const path = check(await realpath(check(resolve(folder, file))).catch(missing));
  return (await stat(path)).isFile() ? path : missing();
}

export const projectFiles = (folder: string | null, dataDir: string | undefined): ProjectFiles => ({
  async *read(file) {
    yield* createReadStream(await locate(file, folder, dataDir), { highWaterMark: 2 ** 20 });
  },
});
