import vm from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

/** Ends what a test file has started and lost hold of, as when one part of a `Promise.all` fails. It would keep Jest alive. */
export default class extends TestEnvironment {
  #ends = [];
  #hasEnded = false;

  /** In Jest's own context each use of a global, such as `Math`, is a call into C++ and through a proxy. */
  constructor(...settings) {
    const { createContext } = vm;
    vm.createContext = () => createContext(vm.constants.DONT_CONTEXTIFY);
    super(...settings);
    vm.createContext = createContext;
  }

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
