import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { In } from 'typeorm';
import { deriveKey } from '@tahini/keys';
import { Problem } from '@tahini/problem';
import type { SystemMemory } from '@tahini/sdk';
import {
  findSuccessor,
  type Queryable,
  readSealedValues,
  readSystemMemory,
  type SealedValue,
  SecretRow,
  type Store,
  updateSystemMemory,
} from '@tahini/store';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The scope of a secret that belongs to no system. */
export const WHOLE_HUB = '';

/** The scope of the secrets that the hub itself uses. No system can have this id, so no config can name them. */
export const OWN_SCOPE = '/own';

/** No secret can have this name. */
const MEMORY = '(memory)';

/** Binds a sealed value to its name, so that it cannot be moved to another in the database. */
const labelOf = (systemId: string, name: string): Buffer => Buffer.from(JSON.stringify([systemId, name]));

/** Secrets, encrypted with a key that is not in the database. Only a run can read one. */
export class Vault {
  /** Names the hub's key, and tells nothing of it. */
  readonly fingerprint: Buffer;
  private readonly key: Buffer;
  /** Those who wait for a system's memory queue here, and not each on a connection. */
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(
    private readonly store: Store,
    hubKey: Buffer,
  ) {
    this.key = deriveKey(hubKey, 'vault');
    this.fingerprint = deriveKey(hubKey, 'fingerprint');
  }

  /** A transaction that stores a sealed value calls this once it has its lock, when no rotation can come between. */
  async refuseRetiredKey(db: Queryable = this.store): Promise<void> {
    if (!(await findSuccessor(db, this.fingerprint))) return;
    throw new Problem('key-retired', {
      kind: 'unavailable',
      problem: "The hub's key has been rotated, and this process has the old one.",
      remedy: 'Start it with the new key. If "tahini rotate-key" did not get to its end, run it again.',
    });
  }

  /** The sealed values that this key does not open, and how many there are in all. */
  async findUnreadable(db: Queryable = this.store): Promise<{ unreadable: SealedValue[]; total: number }> {
    const values = await readSealedValues(db);
    const unreadable = values.filter((value) => {
      try {
        this.open({ ...value, name: value.name ?? MEMORY });
        return false;
      } catch {
        return true;
      }
    });
    return { unreadable, total: values.length };
  }

  resealed(value: SealedValue, next: Vault): SealedValue {
    const name = value.name ?? MEMORY;
    return { ...value, sealed: next.seal(value.systemId, name, this.open({ ...value, name })).sealed };
  }

  seal(systemId: string, name: string, value: string): SecretRow {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.key, nonce).setAAD(labelOf(systemId, name));
    const text = Buffer.concat([cipher.update(value, 'utf8'), cipher.final()]);
    return {
      systemId,
      name,
      sealed: Buffer.concat([nonce, cipher.getAuthTag(), text]),
      updatedAt: new Date(),
    };
  }

  /** Gives the means to read the secrets that a system sees: its own, then the hub's. */
  async unlock(names: readonly string[], systemId = WHOLE_HUB): Promise<(name: string) => string> {
    const where = { systemId: In([WHOLE_HUB, systemId]), name: In(names) };
    const rows =
      names.length > 0
        ? await this.store.orm.manager.find(SecretRow, { where, order: { systemId: 'DESC' } })
        : [];
    return (name) => {
      const row = rows.find((each) => each.name === name);
      if (row) return this.open(row);
      throw new Problem('missing-secret', {
        problem: `The secret "${name}" is not set.`,
        remedy: `Add it to ${systemId ? `the system "${systemId}", or to ` : ''}the hub's secrets: in the studio, or with "tahini secret".`,
      });
    };
  }

  memoryOf(systemId: string): SystemMemory {
    const open = (sealed?: Buffer): string | undefined =>
      sealed && this.open({ systemId, name: MEMORY, sealed });
    const update: SystemMemory['update'] = async (change) => {
      let text = '';
      await updateSystemMemory(this.store, systemId, async (sealed, tx) => {
        await this.refuseRetiredKey(tx);
        text = await change(open(sealed));
        return this.seal(systemId, MEMORY, text).sealed;
      });
      return text;
    };
    return {
      read: async () => open(await readSystemMemory(this.store, systemId)),
      update: (change) => {
        const result = Promise.resolve(this.turns.get(systemId)).then(() => update(change));
        this.turns.set(
          systemId,
          result.then(
            () => undefined,
            () => undefined,
          ),
        );
        return result;
      },
    };
  }

  private open({ systemId, name, sealed }: Omit<SecretRow, 'updatedAt'>): string {
    const decipher = createDecipheriv(CIPHER, this.key, sealed.subarray(0, NONCE_BYTES))
      .setAAD(labelOf(systemId, name))
      .setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    try {
      return Buffer.concat([
        decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)),
        decipher.final(),
      ]).toString();
    } catch {
      throw new Problem('wrong-key', {
        problem: `${name === MEMORY ? `What the system "${systemId}" remembers` : `The secret "${name}"`} was stored with another key than this hub has.`,
        remedy: `Use the data folder or TAHINI_KEY that it was stored with, or ${name === MEMORY ? 'delete the system and add it' : 'set the secret'} again.`,
      });
    }
  }
}

/** A key fits unless it is retired, or opens nothing of what is sealed. With nothing sealed, none is needed. */
export async function keyFits(store: Store, key: Buffer | undefined, db: Queryable): Promise<boolean> {
  if (!key) return (await readSealedValues(db)).length === 0;
  const vault = new Vault(store, key);
  const { unreadable, total } = await vault.findUnreadable(db);
  return (total === 0 || unreadable.length < total) && !(await findSuccessor(db, vault.fingerprint));
}
