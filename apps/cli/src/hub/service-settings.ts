import { Problem } from '@tahini/problem';
import { parseKey } from './hub-key';

function required(name: string, remedy: string): string {
  const value = process.env[name];
  if (value) return value;
  throw new Problem('missing-setting', { problem: `${name} is not set.`, remedy });
}

/** Has no default, or each service would quietly make a hub of its own. */
export const sharedSetting = (name: string): string =>
  required(name, 'Give all services of the hub the same value. "tahini start" runs a hub without it.');

export const sharedKey = (): Buffer => parseKey(sharedSetting('TAHINI_KEY'), 'TAHINI_KEY');

export function subgraphUrl(name: string): URL {
  const variable = `TAHINI_${name.toUpperCase()}_URL`;
  const remedy = `Give the address of "tahini serve ${name}", such as http://${name}:9042.`;
  const url = URL.parse(required(variable, remedy));
  if (url?.protocol === 'http:' && url.href === `${url.origin}/`) return url;
  throw new Problem('invalid-setting', { problem: `${variable} is not valid.`, remedy });
}
