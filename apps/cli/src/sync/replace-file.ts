import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** The file is whole at every moment. */
export async function replaceFile(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  const draft = join(dirname(file), `.tahini-${process.pid}.tmp`);
  await writeFile(draft, text);
  await rename(draft, file);
}
