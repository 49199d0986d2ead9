import { createHmac, timingSafeEqual } from 'node:crypto';
import { deriveKey } from '@tahini/keys';
import { Problem } from '@tahini/problem';
import type { Caller } from './access';

/** A claim is signed for one call, so it need only outlast the difference between two clocks. */
const VALID_MS = 60_000;

class Claims<Claim> {
  constructor(private readonly key: Buffer) {}

  sign(claim: Claim): string {
    const text = Buffer.from(JSON.stringify({ claim, until: Date.now() + VALID_MS })).toString('base64url');
    return `${text}.${this.signatureOf(text).toString('base64url')}`;
  }

  verify(signed = ''): Claim {
    const [text = '', signature = ''] = signed.split('.');
    const [given, right] = [Buffer.from(signature, 'base64url'), this.signatureOf(text)];
    if (given.length === right.length && timingSafeEqual(given, right)) {
      const json = Buffer.from(text, 'base64url').toString();
      const { claim, until } = JSON.parse(json) as { claim: Claim; until: number };
      if (Date.now() < until) return claim;
    }
    throw new Problem('identity-invalid', {
      kind: 'unauthenticated',
      problem: 'The call has no identity that the gateway signed.',
      remedy:
        'Send it to the gateway. If you did, give every service the same TAHINI_KEY, and set their clocks.',
    });
  }

  private signatureOf(text: string): Buffer {
    return createHmac('sha256', this.key).update(text).digest();
  }
}

/** How the gateway tells a subgraph who is calling. */
export class Identities extends Claims<Caller> {
  constructor(hubKey: Buffer) {
    super(deriveKey(hubKey, 'identities'));
  }
}

export const PASS_HEADER = 'x-tahini-pass';

/** Shows a subgraph in another process that the gateway has let a request in, and from which address. */
export class Passes extends Claims<{ address?: string }> {
  constructor(hubKey: Buffer) {
    super(deriveKey(hubKey, 'passes'));
  }
}
