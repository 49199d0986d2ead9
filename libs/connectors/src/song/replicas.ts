import { type Dict, encodeSorted, type Entity, isDict, type Value } from '@tahini/entity';
import { defineTransform, Problem, z } from '@tahini/sdk';
import { shapeOption } from './transform';

const SHAPES = {
  file: {
    warning: 'INDEX_FILE_CONFLICT',
    agreed: [
      'study_id',
      'data_type',
      'file_type',
      'file_access',
      'donors',
      'file',
      'analysis.analysis_id',
      'analysis.analysis_type',
    ],
    analysisId: 'analysis.analysis_id',
  },
  analysis: {
    warning: 'ANALYSIS_CONFLICT',
    agreed: ['study_id', 'analysis_type', 'donors', 'files'],
    analysisId: 'analysis_id',
  },
};

const valueAt = (document: Dict, path: string): Value =>
  path.split('.').reduce<Value>((value, key) => (isDict(value) ? (value[key] ?? null) : null), document);

const repositoriesOf = ({ repositories }: Dict): Dict[] =>
  Array.isArray(repositories) ? repositories.filter(isDict) : [];

function copiesIn({ _id, $merged: copies }: Entity): Dict[] {
  if (Array.isArray(copies) && copies.length > 0 && copies.every(isDict)) return copies;
  throw new Problem('no-copies', {
    problem: `The entity ${JSON.stringify(_id)} has no list of documents in "$merged".`,
    remedy: 'Use a "merge_datasets" source with "strategy": "list".',
  });
}

export const songReplicasTransform = defineTransform({
  type: 'song_replicas',
  summary: 'Makes one document of the copies that several SONG repositories have.',
  notes: [
    'Its source is `merge_datasets` with `"strategy": "list"`, over the documents of each repository. [Indexing](indexing.md#several-repositories) says when copies are replicas, and what becomes of a conflict.',
  ],
  config: z.object({ shape: shapeOption.describe('The `shape` that the documents were made with.') }),
  example: { shape: 'file' },
  open({ shape }, { log }) {
    const { warning, agreed, analysisId } = SHAPES[shape];

    function describe(document: Dict): string {
      const codes = repositoriesOf(document).map(({ code = null }) => code);
      const [where, study, analysis] = [
        codes,
        valueAt(document, 'study_id'),
        valueAt(document, analysisId),
      ].map(encodeSorted);
      return `repositories ${where} (study ${study}, analysis ${analysis})`;
    }

    function merged(entity: Entity): Entity {
      if (entity._deleted === true) return { _id: entity._id!, _deleted: true };
      const [first, ...others] = copiesIn(entity) as [Dict, ...Dict[]];
      const replicas = others.filter((copy) => {
        const differences = agreed.filter(
          (path) => encodeSorted(valueAt(copy, path)) !== encodeSorted(valueAt(first, path)),
        );
        if (differences.length === 0) return true;
        log(
          `Warning ${warning}: the ${shape} ${JSON.stringify(entity._id)} in ${describe(copy)} differs in ${differences.join(', ')} from the one in ${describe(first)}, and is left out.`,
        );
        return false;
      });
      return {
        ...(replicas.at(-1) ?? first),
        _id: entity._id!,
        repositories: [first, ...replicas].flatMap(repositoriesOf),
      };
    }

    return { apply: (entities) => entities.map((entity) => [merged(entity)]) };
  },
});
