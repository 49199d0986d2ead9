/** See environment.mjs. `end` must do no harm to what has ended already. Outside a test it is never called. */
export function atFileEnd(end: () => unknown): void {
  (globalThis as { atFileEnd?: typeof atFileEnd }).atFileEnd?.(end);
}
