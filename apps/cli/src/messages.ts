import type { Catalog } from '@tahini/config';
import { tell } from '@tahini/journal';
import { describe } from '@tahini/problem';

export const say = (message: string): void => tell('info', message);

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${count === 1 ? noun : `${noun}s`}`;

export function sayFindings(catalog: Catalog): void {
  for (const document of catalog.contents.documents) {
    for (const finding of catalog.findingsOf(document))
      tell('warn', `${finding.severity}: ${describe(finding)}`);
  }
}
