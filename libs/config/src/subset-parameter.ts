import type { Entity } from '@tahini/entity';
import { InvalidConfig } from './config-document';
import { readSubset } from './dataset-input';
import { asProblem } from './findings';
import { type Defaults, watchDefaults } from './metadata';
import { Section } from './section';

/** Reads the `subset` of a request for a dataset's entities, which is written as that of a dataset source. */
export function parseSubset(text: string, datasetId: string, given: Defaults): (entity: Entity) => boolean {
  const { exact, report } = Section.of({ file: 'subset', text }, new Map());
  const { defaults, hasGuessed } = watchDefaults(given, report);
  const namespaces = defaults.namespaced_identifiers
    ? { identity: datasetId, property: datasetId }
    : undefined;
  if (hasGuessed()) throw asProblem(report.findings.at(-1)!);
  const isInSubset = readSubset(Array.isArray(exact) ? exact : [], report, { namespaces });
  if (isInSubset && report.findings.every(({ severity }) => severity === 'warning')) return isInSubset;
  throw new InvalidConfig(report.findings);
}
