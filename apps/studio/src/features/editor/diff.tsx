import { unifiedMergeView } from '@codemirror/merge';
import { EditorView } from '@codemirror/view';
import { type ReactNode, useMemo } from 'react';
import { Code } from './code';

const wash = (tone: string, percent: number): { background: string } => ({
  background: `color-mix(in srgb, var(--${tone}) ${percent}%, transparent) !important`,
});
const sign = (content: string): Record<string, string> => ({
  content: `"${content}"`,
  position: 'absolute',
  left: '8px',
  color: 'var(--muted)',
});

// The signs are for those who cannot tell the colours apart.
const look = EditorView.theme({
  '.cm-line, .cm-deletedLine': { paddingLeft: '24px !important' },
  '.cm-changedLine': wash('good', 9),
  '.cm-changedLine::before': sign('+'),
  '.cm-changedText': wash('good', 10),
  '.cm-deletedChunk': { ...wash('bad', 8), paddingLeft: '0' },
  '.cm-deletedLine::before': sign('−'),
  '.cm-deletedText': wash('bad', 10),
  '.cm-collapsedLines::before, .cm-collapsedLines::after': { content: '"…" !important' },
  '.cm-collapsedLines': { color: 'var(--muted) !important', background: 'var(--sunken) !important' },
});

// Nothing was removed from what is all new, and no part of it is newer than the rest.
const allNew = EditorView.theme({
  '.cm-deletedChunk': { display: 'none' },
  '.cm-line .cm-changedText': { background: 'none !important' },
});

/** `after`, with the lines of `before` that it lacks. */
export function Diff({ label, before, after }: { label: string; before: string; after: string }): ReactNode {
  const extension = useMemo(
    () => [
      unifiedMergeView({
        original: before,
        mergeControls: false,
        gutter: false,
        collapseUnchanged: { margin: 4, minSize: 12 },
      }),
      look,
      before === '' ? allNew : [],
    ],
    [before],
  );
  // The view reads its original and folds what is unchanged only once.
  return <Code key={`${before}\0${after}`} label={label} text={after} extension={extension} />;
}
