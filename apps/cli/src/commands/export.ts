import { InvalidArgumentError } from 'commander';
import { endAt, getDataset, parseTime, readVersions, textOf, type Version } from '@tahini/store';
import { requireDatabase, withStore } from '../hub/open-store';
import { writeOutput } from '../output';
import { startProgress } from '../progress';

export interface ExportOptions {
  dataDir: string;
  history?: boolean;
  deleted?: boolean;
  at?: string;
}

async function* lines(pages: AsyncIterable<Version[]>): AsyncGenerator<string> {
  const progress = startProgress();
  let count = 0;
  try {
    for await (const page of pages) {
      yield `${page.map(textOf).join('\n')}\n`;
      if (!process.stdout.isTTY) progress.update(`${(count += page.length).toLocaleString('en')} written`);
    }
  } finally {
    progress.clear();
  }
}

function parseAt(text: string): Date {
  try {
    return parseTime(text);
  } catch {
    throw new InvalidArgumentError(
      `--at "${text}" is not a time. Give a date, or a time with its zone, such as 2027-01-31T12:00:00Z.`,
    );
  }
}

export async function exportDataset(id: string, options: ExportOptions): Promise<void> {
  const { dataDir, history, deleted } = options;
  const at = options.at === undefined ? undefined : parseAt(options.at);
  requireDatabase(dataDir);
  await withStore(dataDir, (store) =>
    store.snapshot(async (tx) => {
      const dataset = await getDataset(tx, id);
      const filter = { latestOnly: !history, liveOnly: !deleted, end: at && (await endAt(tx, dataset, at)) };
      await writeOutput(lines(readVersions(tx, dataset, filter)));
    }),
  );
}
