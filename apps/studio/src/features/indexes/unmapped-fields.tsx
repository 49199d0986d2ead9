import { IconCircleCheck } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { formatCount } from '../../design/figures';
import { Quiet } from '../../design/links';
import { Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';

const UnmappedQuery = graphql(`
  query UnmappedFields($pipeId: ID!) {
    pipe(id: $pipeId) {
      id
      unmappedFields {
        sampled
        fields {
          path
          documents
          guessedType
        }
      }
    }
  }
`);
type Field = NonNullable<
  NonNullable<ResultOf<typeof UnmappedQuery>['pipe']>['unmappedFields']
>['fields'][number];

const columns: Column<Field>[] = [
  {
    title: 'Field',
    cell: ({ path, guessedType }) => (
      <TwoLines below={guessedType ? `The server has it as ${guessedType}` : 'Cannot be searched'}>
        {path}
      </TwoLines>
    ),
  },
  { title: 'Found in', width: 100, align: 'right', cell: ({ documents }) => formatCount(documents) },
];

export function UnmappedFields({ pipeId }: { pipeId: string }): ReactNode {
  const answer = useLiveQuery(UnmappedQuery, { pipeId }, 10_000);
  const { sampled, fields = [] } = answer.data?.pipe?.unmappedFields ?? {};
  const title = 'Unmapped fields';
  return (
    <Panel title={title} toolbar={sampled !== undefined && <Quiet>{formatCount(sampled)} sampled</Quiet>}>
      <Loaded answer={answer}>
        {() =>
          fields.length > 0 ? (
            <DataTable
              label={title}
              columns={columns}
              rows={fields}
              keyOf={({ path }) => path}
              rowHeight={52}
            />
          ) : (
            <Empty icon={IconCircleCheck} title="None">
              A field that turns up in the documents is listed here until it is in "index_mapping_properties".
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
