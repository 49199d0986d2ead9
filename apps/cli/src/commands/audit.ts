import { type Queryable, readAudit } from '@tahini/store';
import { requireHub, withStore } from '../hub/open-store';
import { writeOutput } from '../output';

async function* lines(db: Queryable): AsyncGenerator<string> {
  for await (const records of readAudit(db))
    yield records.map((each) => `${JSON.stringify(each)}\n`).join('');
}

export async function printAudit({ dataDir }: { dataDir: string }): Promise<void> {
  await requireHub(dataDir);
  await withStore(dataDir, (store) => writeOutput(lines(store)));
}
