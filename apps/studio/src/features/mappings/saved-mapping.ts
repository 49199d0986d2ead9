import type { End } from '@tahini/mapping';
import { graphql, type ResultOf } from '../../api/graphql';

export const MappingSummaryFields = graphql(`
  fragment MappingSummary on Mapping {
    id
    name
    description
    updatedAt
    fieldCount
    from {
      system
      schema
      table
      dataset
    }
    to {
      system
      schema
      table
      dataset
    }
    pipes {
      id
      status
      mappingIds
    }
  }
`);

export const MappingQuery = graphql(
  `
    query Mapping($id: ID!) {
      mapping(id: $id) {
        ...MappingSummary
        config
        revision
      }
    }
  `,
  [MappingSummaryFields],
);

export type MappingSummary = ResultOf<typeof MappingSummaryFields>;
export type SavedMapping = NonNullable<ResultOf<typeof MappingQuery>['mapping']>;

/** Stands in the address for the datasets that belong to no system. */
export const HUB = '~hub';

export const systemLabel = (id: string): string => (id === HUB ? 'the hub' : id);

export const endOf = (end: MappingSummary['from']): End =>
  Object.fromEntries(
    (['system', 'schema', 'table', 'dataset'] as const).flatMap((key) =>
      end?.[key] ? [[key, end[key]]] : [],
    ),
  );

export const systemsOf = ({ from, to }: MappingSummary): { from: string; to: string } => ({
  from: from?.system ?? HUB,
  to: to?.system ?? HUB,
});
