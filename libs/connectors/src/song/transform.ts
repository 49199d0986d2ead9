import type { Entity } from '@tahini/entity';
import { defineTransform, Problem, z } from '@tahini/sdk';
import { checkedAnalysis } from './analysis';
import { Documents } from './documents';
import { excluderOf, exclusionRules } from './exclusions';

export const shapeOption = z.enum(['file', 'analysis']);

const options = z.object({
  shape: shapeOption.describe('A document for each data file, or one for the analysis.'),
  exclude: exclusionRules
    .default({})
    .describe(
      "Lists of ids under `study`, `analysis`, `file`, `sample`, `specimen` or `donor`. Plurals, and Maestro's `studyId`, work too. One match drops the whole analysis.",
    ),
});

export const songDocumentsTransform = defineTransform({
  type: 'song_documents',
  summary: "Makes Maestro's search documents of the analyses that a `song` source has read.",
  notes: [
    '[Indexing](indexing.md#documents) lists their fields. The documents of an analysis that is deleted or excluded are deleted. So is one that its analysis no longer yields, if the pipe writes a dataset.',
  ],
  config: options,
  example: { shape: 'file', exclude: { study: ['TRIAL-NO'] } },
  open({ shape, exclude }) {
    const [documents, isExcluded] = [new Documents(), excluderOf(exclude)];

    function documentsOf(entity: Entity): Entity[] {
      const { _id = null, _deleted, $repository: repository } = entity;
      // Deleted by hand, with no content left. What it gave earlier goes as its target does.
      if (_deleted === true && entity.analysisId === undefined) return [{ _id, _filtered: true }];
      const analysis = checkedAnalysis(entity);
      if (repository === undefined) {
        throw new Problem('invalid-analysis', {
          problem: `The analysis ${JSON.stringify(analysis.analysisId)} has no "$repository".`,
          remedy: 'Read it with a "song" source, and copy that field in any rules before this transform.',
        });
      }
      const isGone = _deleted === true || isExcluded(analysis);
      const made =
        shape === 'file'
          ? documents.ofFiles(analysis, repository)
          : [[analysis.analysisId, documents.ofAnalysis(analysis, repository)] as const];
      const entities = made.map(([id, document]): Entity =>
        isGone ? { _id: id, _deleted: true } : { ...document, _id: id },
      );
      // Without a target of its own, an only file would be taken for the analysis reshaped, and outlive it.
      const hasTarget = entities.some((each) => each._id === _id);
      return hasTarget ? entities : [...entities, { _id, _filtered: true }];
    }

    return { apply: (entities) => entities.map(documentsOf) };
  },
});
