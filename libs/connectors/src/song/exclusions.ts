import { z } from '@tahini/sdk';
import type { Analysis } from './analysis';

const RULES: [keys: string[], idsIn: (analysis: Analysis) => string[]][] = [
  [['studyId', 'studyIds', 'study', 'studies'], ({ studyId }) => [studyId]],
  [['analysis', 'analyses'], ({ analysisId }) => [analysisId]],
  [['file', 'files'], ({ files }) => (files ?? []).map(({ objectId }) => objectId)],
  [['sample', 'samples'], ({ samples }) => (samples ?? []).map(({ sampleId }) => sampleId)],
  [['specimen', 'specimens'], ({ samples }) => (samples ?? []).map(({ specimen }) => specimen.specimenId)],
  [['donor', 'donors'], ({ samples }) => (samples ?? []).map(({ donor }) => donor.donorId)],
];
const KEYS = RULES.flatMap(([keys]) => keys);

/** A key that is not known is an error: as a warning, it would let through what was meant to be kept out. */
export const exclusionRules = z.record(z.string(), z.array(z.string())).superRefine((rules, context) => {
  for (const key of Object.keys(rules).filter((each) => !KEYS.includes(each))) {
    const message = `"${key}" is not a kind of id. Use study, analysis, file, sample, specimen or donor.`;
    context.addIssue({ code: 'custom', path: [key], message });
  }
});

export function excluderOf(rules: z.output<typeof exclusionRules>): (analysis: Analysis) => boolean {
  const tests = RULES.map(([keys, idsIn]) => ({
    idsIn,
    ids: new Set(keys.flatMap((key) => rules[key] ?? [])),
  })).filter(({ ids }) => ids.size > 0);
  return (analysis) => tests.some(({ idsIn, ids }) => idsIn(analysis).some((id) => ids.has(id)));
}
