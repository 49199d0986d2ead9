import { TestEnvironment } from 'jest-environment-node';

/** Ends what a test file has started and lost hold of, as when one part of a `Promise.all` fails. It would keep Jest alive. */
export default class extends TestEnvironment {
  #ends = [];
  #hasEnded = false;

  async setup() {
    await super.setup();
    this.global.atFileEnd = (end) => (this.#hasEnded ? end() : this.#ends.push(end));
  }

  async teardown() {
    this.#hasEnded = true;
    await Promise.allSettled(this.#ends.splice(0).map(async (end) => end()));
    await super.teardown();
  }
}
