export interface Finding {
  status: 'ok' | 'warn' | 'fail';
  message: string;
  remedy?: string;
}

export const ok = (message: string): Finding => ({ status: 'ok', message });
export const warn = (message: string, remedy: string): Finding => ({ status: 'warn', message, remedy });
export const fail = (message: string, remedy: string): Finding => ({ status: 'fail', message, remedy });

/** The troubles that there are, or else that all is well. */
export function troublesOr(well: string, ...troubles: (Finding | false | undefined)[]): Finding[] {
  const found = troubles.filter((each) => !!each);
  return found.length > 0 ? found : [ok(well)];
}
