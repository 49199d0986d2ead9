import { onDataset, quoteOf } from '@tahini/policy';
import { messageOf } from '@tahini/problem';
import { appendLogEntry, type Dataset, type Transaction, type Version } from '@tahini/store';

const NAMED = 10;
const QUOTED_CHARACTERS = 1000;

/** The entities for which the key of a join or a merge cannot be computed. No run fails for them, so the log must tell. */
export class KeyFailures {
  private readonly ids: string[] = [];
  private count = 0;
  private last?: Version;
  private cause?: string;

  add(version: Version, error: unknown): void {
    if (version === this.last) return;
    this.last = version;
    this.cause ??= messageOf(error).slice(0, QUOTED_CHARACTERS);
    if (this.count++ < NAMED) this.ids.push(`"${version.id}"`);
  }

  async report(tx: Transaction, { id }: Dataset, use: 'join' | 'merge'): Promise<void> {
    if (this.count === 0) return;
    const more = this.count > NAMED ? ` and ${(this.count - NAMED).toLocaleString('en')} more` : '';
    await appendLogEntry(tx, {
      kind: 'error',
      path: `datasets/${id}`,
      message: `The key of a ${use} cannot be computed for ${this.ids.join(', ')}${more}, so it matches nothing. ${this.cause}`,
      quotes: [quoteOf(onDataset(id))],
    });
  }
}
