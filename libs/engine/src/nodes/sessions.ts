import { createHash } from 'node:crypto';
import type { SystemMemory } from '@tahini/sdk';

const LONGEST_MS = 24 * 3_600_000;
const MARGIN_MS = 60_000;

interface Stored {
  /** Of the system's options, so that a session goes only where it came from. */
  digest: string;
  session: unknown;
  renewAt: number;
  expiresAt: number | null;
}

export interface Gate {
  login(): Promise<{ session: unknown; expiresAt?: Date }>;
  logout(session: unknown): Promise<void>;
}

/** One user's login to one system. It is sealed, and all workers share it. */
export class KeptSession {
  private readonly digest: string;
  private text?: string;

  constructor(
    private readonly memory: SystemMemory,
    options: unknown,
  ) {
    this.digest = createHash('sha256').update(JSON.stringify(options)).digest('hex');
  }

  /** With `isRefused`, the one that it last gave is not given again. */
  async get(gate: Gate, isRefused = false): Promise<unknown> {
    const refused = isRefused ? this.text : undefined;
    const ownOf = (text?: string): Stored | undefined => {
      const stored = text === undefined || text === refused ? undefined : (JSON.parse(text) as Stored);
      return stored?.digest === this.digest ? stored : undefined;
    };
    const isFresh = (text?: string): boolean => (ownOf(text)?.renewAt ?? 0) > Date.now();
    this.text ??= await this.memory.read();
    if (!isFresh(this.text)) {
      this.text = await this.memory.update(async (text) => {
        if (isFresh(text)) return text!;
        const old = ownOf(text);
        // First, since some systems end all of a user's sessions with one.
        if (old && (old.expiresAt ?? Infinity) > Date.now()) await gate.logout(old.session);
        const { session, expiresAt } = await gate.login();
        const lifeMs = expiresAt ? expiresAt.getTime() - Date.now() : Infinity;
        const renewAt = Date.now() + Math.min(LONGEST_MS, lifeMs - Math.min(MARGIN_MS, lifeMs / 4));
        const stored: Stored = {
          digest: this.digest,
          session,
          renewAt,
          expiresAt: expiresAt?.getTime() ?? null,
        };
        return JSON.stringify(stored);
      });
    }
    return (JSON.parse(this.text!) as Stored).session;
  }
}
