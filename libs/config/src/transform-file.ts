import type { Problem } from '@tahini/problem';
import { InvalidConfig } from './config-document';
import { asProblem, isObstacle } from './findings';
import { readNamespaces } from './namespaces';
import { Section } from './section';
import { readTextFile } from './text-file';
import { type DtlStep, isDtl, readTransforms } from './transforms';

/** Reads the DTL of a file that holds a pipe, a transform or a list of transforms. */
export async function readTransformFile(file: string, warn?: (warning: Problem) => void): Promise<DtlStep[]> {
  const section = Section.of({ file, text: await readTextFile(file, file) }, new Map());
  const isPipe = section.at('type').plain === 'pipe';
  const pipeId = isPipe ? String(section.at('_id').plain) : undefined;
  const namespaces =
    pipeId === undefined ? undefined : readNamespaces(section, pipeId, { namespaced_identifiers: false });
  const transform = isPipe ? section.at('transform') : section;
  const steps = readTransforms(
    transform,
    { pipeId, namespaces: namespaces?.isOn ? namespaces : undefined },
    { definitions: [] },
  ).filter(isDtl);
  if (steps.some(({ trigger }) => trigger))
    transform.report.add(
      'unsupported',
      'unsupported-option',
      '"trigger_on" works only in a pipe that a hub runs.',
      'Use "tahini run".',
    );
  const obstacles = transform.report.own.filter(isObstacle);
  if (obstacles.length > 0)
    throw new InvalidConfig(obstacles.map((finding) => ({ ...finding, severity: 'error' })));
  for (const finding of transform.report.own) warn?.(asProblem(finding));
  return steps;
}
