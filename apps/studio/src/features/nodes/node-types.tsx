import { IconPuzzle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useQuery } from 'urql';
import { graphql, type ResultOf } from '../../api/graphql';

const NodeTypesQuery = graphql(`
  query NodeTypes {
    nodeTypes {
      type
      title
      description
      icon
      configSchema
      systemTypes
      isLong
      canCopy
    }
  }
`);
export type NodeType = ResultOf<typeof NodeTypesQuery>['nodeTypes'][number];

/** They change only when the hub is restarted. */
export const useNodeTypes = (): NodeType[] => useQuery({ query: NodeTypesQuery })[0].data?.nodeTypes ?? [];

export function NodeIcon({ of, size = 18 }: { of?: NodeType; size?: number }): ReactNode {
  return of?.icon ? (
    <img src={of.icon} alt="" width={size} height={size} draggable={false} />
  ) : (
    <IconPuzzle size={size} aria-hidden />
  );
}
