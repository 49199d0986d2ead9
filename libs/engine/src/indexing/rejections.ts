import type { Pipe } from '@tahini/config';
import { decode, type Dict, isDict, type Value } from '@tahini/entity';
import { findFailures } from '@tahini/store';
import type { Hub } from '../hub';

const MOST_NAMED = 1000;

/** An entity that a pipe has not got through, such as a document that the index refuses. */
export interface Rejection {
  study?: string;
  analysis?: string;
  runId: number;
  error: string;
}

const textOf = (value: Value | undefined): string | undefined =>
  typeof value === 'string' ? value : undefined;

/** It may be an analysis, either kind of document, or the copies of one. */
function idsIn(entity: Dict): Pick<Rejection, 'study' | 'analysis'> {
  const [copy] = Array.isArray(entity.$merged) ? entity.$merged : [];
  if (isDict(copy)) return idsIn(copy);
  const header = entity.object_id !== undefined && isDict(entity.analysis) ? entity.analysis : entity;
  return {
    study: textOf(entity.study_id ?? entity.studyId),
    analysis: textOf(header.analysis_id ?? header.analysisId),
  };
}

export async function rejectionsOf(hub: Hub, pipe: Pipe): Promise<Rejection[]> {
  const rejections: Rejection[] = [];
  for (const state of ['blocking', 'retrying', 'dead'] as const) {
    for (let after = -1; rejections.length < MOST_NAMED;) {
      const page = await findFailures(hub.store, pipe.id, { state, after });
      if (page.length === 0) break;
      after = page.at(-1)!.key;
      for (const { body, entityId, runId, error } of page)
        rejections.push({
          ...idsIn(decode(body) as Dict),
          runId,
          error: `${JSON.stringify(entityId)}: ${error}`,
        });
    }
  }
  return rejections;
}
