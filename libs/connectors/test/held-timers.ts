import { jest } from '@jest/globals';

/** Until disposal, a time limit runs out only by `pass`, however slow the machine is. `eventually` still works. */
export function holdTimers() {
  jest.useFakeTimers({
    doNotFake: [
      'Date',
      'hrtime',
      'performance',
      'nextTick',
      'queueMicrotask',
      'setImmediate',
      'clearImmediate',
    ],
  });
  return { pass: (ms) => jest.advanceTimersByTime(ms), [Symbol.dispose]: () => void jest.useRealTimers() };
}
