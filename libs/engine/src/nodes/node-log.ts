import type { LoginContext } from '@tahini/sdk';
import type { NewLogEntry } from '@tahini/store';
import type { Hub } from '../hub';

const MAX_LINES = 10_000;

type Kind = Parameters<LoginContext['log']>[1] | 'error';

/** Writes a plugin's lines in order, masked, and no more than so many in one go. */
export class NodeLog {
  private written: Promise<unknown> = Promise.resolve();
  private lines = 0;

  constructor(
    private readonly hub: Hub,
    private readonly path: string,
    /** The lines get what it holds when they are written. */
    private readonly quotes: ReadonlySet<string>,
    private readonly hide: (text: string) => string,
  ) {}

  /** Empty past the limit. */
  entriesOf(line: string, kind: Kind = 'info'): NewLogEntry[] {
    if (this.lines++ > MAX_LINES && kind !== 'error') return [];
    const isLast = this.lines > MAX_LINES && kind !== 'error';
    const message = isLast
      ? 'Further lines are left out.'
      : `${kind === 'warning' ? 'Warning: ' : ''}${String(line)}`;
    const { path, quotes } = this;
    return [
      {
        kind: kind === 'debug' || kind === 'error' ? kind : 'info',
        path,
        quotes: [...quotes],
        message: this.hide(message),
      },
    ];
  }

  write(line: string, kind?: Kind): void {
    for (const entry of this.entriesOf(line, kind))
      this.written = this.written.then(() => this.hub.log(entry)).catch(() => undefined);
  }

  async flush(): Promise<void> {
    await this.written;
  }
}
