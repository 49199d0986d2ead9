import type { IncomingMessage } from 'node:http';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { type Arrival, InboundRules } from '@tahini/network';
import { Problem } from '@tahini/problem';
import { Events } from '@tahini/queue';
import { readNetworkSettings, Store } from '@tahini/store';

/** How long a change made by another process can go unnoticed, if its event is lost. */
const FRESH_MS = 2000;

export const arrivalOf = ({ socket, headers }: IncomingMessage): Arrival => ({
  socketAddress: socket.remoteAddress ?? '',
  forwardedFor: headers['x-forwarded-for']?.toString(),
});

/** Finds each caller's real address, and turns away those that the allow list does not have. */
@Injectable()
export class Gate implements OnModuleDestroy {
  private rules?: InboundRules;
  private reading?: Promise<void>;
  private readAt = 0;
  private readonly stopListening: () => void;

  constructor(
    private readonly store: Store,
    events: Events,
  ) {
    this.stopListening = events.on('login', () => (this.readAt = 0));
  }

  onModuleDestroy(): void {
    this.stopListening();
  }

  /** Gives the caller's address. */
  async admit(request: IncomingMessage): Promise<string> {
    const arrival = arrivalOf(request);
    if (Date.now() - this.readAt > FRESH_MS) await this.refresh();
    const address = this.rules!.callerOf(arrival);
    if (this.rules!.admits(address)) return address;
    throw new Problem('caller-not-allowed', {
      kind: 'denied',
      problem: `This hub does not answer calls from ${address}.`,
      remedy:
        'An administrator can add the address in the network settings, or run "tahini network --clear-callers".',
    });
  }

  async reload(): Promise<void> {
    this.rules = new InboundRules(await readNetworkSettings(this.store));
    this.readAt = Date.now();
  }

  /** While Postgres is away, the last rules hold. */
  private async refresh(): Promise<void> {
    await (this.reading ??= this.reload()
      .catch((error: unknown) => {
        if (!this.rules) throw error;
        this.readAt = Date.now();
      })
      .finally(() => (this.reading = undefined)));
  }
}
