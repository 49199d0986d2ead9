import { useMemo } from 'react';
import { graphql, type ResultOf, type VariablesOf } from '../../api/graphql';
import { type Answer, useLiveQuery } from '../../api/use-live-query';

export const VersionFields = graphql(`
  fragment Version on EntityVersion {
    entityId
    offset
    previous
    isDeleted
    isLatest
    time
    json
  }
`);
export type Version = ResultOf<typeof VersionFields>;

const WindowQuery = graphql(
  `
    query VersionWindow(
      $datasetId: ID!
      $before: ID
      $after: ID
      $hasNewer: Boolean!
      $history: Boolean!
      $deleted: Boolean!
      $search: String
    ) {
      dataset(id: $datasetId) {
        id
        newer: entities(first: 60, after: $after, history: $history, deleted: $deleted, search: $search)
          @include(if: $hasNewer) {
          next
          versions {
            ...Version
          }
        }
        older: entities(first: 120, before: $before, history: $history, deleted: $deleted, search: $search) {
          next
          isByElasticsearch
          elasticsearchFailure
          versions {
            ...Version
          }
        }
      }
    }
  `,
  [VersionFields],
);

export interface VersionFilter {
  datasetId: string;
  search?: string;
  history: boolean;
  deleted: boolean;
}

/** The part of a log that the browser holds, newest first. */
export interface VersionWindow {
  /** The offset that it lies around. Without one, it has the newest versions. */
  top?: number;
  search?: string;
  /** Changes when it is a window on another list. */
  list: string;
  versions: Version[];
  hasNewer: boolean;
  hasOlder: boolean;
  isByElasticsearch: boolean;
  elasticsearchFailure?: string | null;
}

export const offsetIn = (text: string | undefined): number | undefined =>
  /^\d{1,15}$/.test(text ?? '') ? Number(text) : undefined;

/** It goes by offsets, not by row numbers, so any place in a log costs the same, and new versions do not move it. */
export function useVersionWindow(filter: VersionFilter, top: number | undefined): Answer<VersionWindow> {
  const around = top === undefined ? {} : { before: String(top + 1), after: String(top) };
  const { data, error, question } = useLiveQuery(WindowQuery, {
    ...filter,
    ...around,
    hasNewer: top !== undefined,
  });
  const window = useMemo(() => {
    if (!data || !question) return undefined;
    const { after, datasetId, search, history, deleted } = JSON.parse(question) as VariablesOf<
      typeof WindowQuery
    >;
    const { newer, older } = data.dataset ?? {};
    return {
      top: offsetIn(after ?? undefined),
      search: search ?? undefined,
      list: JSON.stringify([datasetId, search, history, deleted]),
      versions: [...(newer?.versions.toReversed() ?? []), ...(older?.versions ?? [])],
      hasNewer: Boolean(newer?.next),
      hasOlder: Boolean(older?.next),
      isByElasticsearch: Boolean(older?.isByElasticsearch),
      elasticsearchFailure: older?.elasticsearchFailure,
    };
  }, [data, question]);
  return { data: window, error };
}
