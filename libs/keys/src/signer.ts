import { createHmac } from 'node:crypto';
import { deriveKey } from './derive-key';
import { issueToken } from './token';

/** Vouches for things in the hub's name, without handing out its key. */
export class Signer {
  readonly #hubKey: Buffer;

  constructor(hubKey: Buffer) {
    this.#hubKey = hubKey;
  }

  sign(text: string): string {
    return createHmac('sha256', deriveKey(this.#hubKey, 'callbacks')).update(text).digest('base64url');
  }

  issueToken(expiresAt: Date, id: string): Promise<string> {
    return issueToken(this.#hubKey, expiresAt, id);
  }
}
