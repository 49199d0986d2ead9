import type { ReactNode } from 'react';
import { Notice } from '../../design/notice';
import { Conflict } from './conflict';
import type { Editing } from './use-editing';

export function SaveObstacles({ editing }: { editing: Editing }): ReactNode {
  const { draft, saved, hasConflict, refusal, rebase } = editing;
  if (draft && hasConflict) return <Conflict draft={draft} theirs={saved} onResolve={rebase} />;
  return (
    refusal && (
      <Notice tone="bad" title="Nothing was saved.">
        {refusal}
      </Notice>
    )
  );
}
