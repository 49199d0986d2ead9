/** How often to look at everything, in case an event was missed. */
export const SWEEP_MS = 3000;

/** Calls `step` again at the time that it gives, or sooner when woken. Calls never overlap. */
export class Loop {
  wake = (): void => undefined;
  private readonly stopping = new AbortController();
  /** Aborts when the loop is told to stop. */
  readonly signal: AbortSignal = this.stopping.signal;
  private looping?: Promise<void>;

  constructor(private readonly step: () => Promise<number>) {}

  start(): this {
    this.looping = this.loop();
    return this;
  }

  async close(): Promise<void> {
    this.stopping.abort();
    this.wake();
    await this.looping;
  }

  private async loop(): Promise<void> {
    while (!this.signal.aborted) {
      const woken = new Promise<void>((resolve) => (this.wake = resolve));
      const timer = setTimeout(this.wake, Math.max((await this.step()) - Date.now(), 0));
      await woken;
      clearTimeout(timer);
    }
  }
}
