import type { Dict, Value } from '@tahini/entity';
import { checkedAnalysis } from './analysis';
import { Documents } from './documents';

const inCamelCase = (name: string): string =>
  name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** The file documents of each analysis, by its id, with the fixed names as Maestro's `/convert` spells them. */
export function convertAnalyses(analyses: readonly Value[], repository: Dict): Dict {
  const documents = new Documents(inCamelCase);
  const entry = Object.fromEntries(
    Object.entries(repository).map(([name, value]) => [inCamelCase(name), value]),
  );
  return Object.fromEntries(
    analyses
      .map(checkedAnalysis)
      .map((analysis) => [
        analysis.analysisId,
        documents.ofFiles(analysis, entry).map(([, document]) => document),
      ]),
  );
}
