import { notifications } from '@mantine/notifications';
import { useMemo, useRef, useState } from 'react';
import { useClient } from 'urql';
import { announceChange } from '../../api/changes';
import { explain } from '../../api/client';
import { graphql } from '../../api/graphql';
import { withPlainLines } from '../editor/config-text';
import {
  type ChainDraft,
  setChainDrafts,
  setDraft,
  settleChainDrafts,
  settleDraft,
  useChainDrafts,
  useDraft,
} from '../editor/drafts';
import { type ChainPipe, chainPipe, type SavedPipe } from './chain';

export const SavedPipeFields = graphql(`
  fragment SavedPipe on Pipe {
    id
    config
    revision
    allowed
    sourceDatasetIds
    sinkDatasetId
  }
`);
const SavePipes = graphql(
  `
    mutation SavePipes($edits: [PipeEdit!]!) {
      savePipes(edits: $edits) {
        ...SavedPipe
      }
    }
  `,
  [SavedPipeFields],
);

export interface Chain {
  /** The page's own comes first. */
  pipes: ChainPipe[];
  drafts: ChainDraft[];
  /** Drafts whose pipe the hub no longer has as they began from. `theirs` is undefined if it was deleted. */
  conflicts: (ChainDraft & { theirs?: string })[];
  /** One step to undo. So is a run of edits of the same `field`. Undefined takes a pipe's draft away. */
  edit: (texts: [id: string, text: string | undefined][], field?: string) => void;
  /** Makes the text a change of what the hub has now. */
  rebase: (id: string, text: string) => void;
  undo?: () => void;
  redo?: () => void;
  save?: () => void;
  isSaving: boolean;
  refusal?: string;
}

const MAX_UNDOS = 200;
const PAUSE_MS = 1500;

/** The page's own pipe shares its draft with the tab Config. */
export function useChain(ownId: string, answered: SavedPipe[], onSaved: (ids: string[]) => void): Chain {
  const client = useClient();
  const [own, others] = [useDraft(), useChainDrafts()];
  const drafts = useMemo(
    (): ChainDraft[] => [...(own ? [{ id: ownId, text: own.text, base: own.base }] : []), ...(others ?? [])],
    [ownId, own, others],
  );
  // Stands in between a save and the page's next answer, so that the old texts do not flash.
  const [justSaved, setJustSaved] = useState<{ pipes: SavedPipe[]; answered: SavedPipe[] }>();
  const saved = useMemo(() => {
    const byId = new Map(answered.map((pipe) => [pipe.id, pipe]));
    for (const pipe of justSaved?.pipes ?? []) {
      const known = byId.get(pipe.id);
      if (known ? Number(known.revision) < Number(pipe.revision) : justSaved?.answered === answered)
        byId.set(pipe.id, pipe);
    }
    return new Map([...byId].map(([id, pipe]) => [id, { ...pipe, config: withPlainLines(pipe.config) }]));
  }, [answered, justSaved]);
  const pipes = useMemo(
    () =>
      [...new Set([...saved.keys(), ...drafts.map(({ id }) => id)])].map((id) =>
        chainPipe(id, drafts.find((draft) => draft.id === id)?.text ?? saved.get(id)!.config, saved.get(id)),
      ),
    [saved, drafts],
  );

  const [{ past, future }, setHistory] = useState({
    past: [] as ChainDraft[][],
    future: [] as ChainDraft[][],
  });
  const typing = useRef<{ field?: string; at: number }>(undefined);
  const [isSaving, setIsSaving] = useState(false);
  const [refusal, setRefusal] = useState<{ drafts: ChainDraft[]; reason: string }>();

  function store(next: ChainDraft[]): void {
    const mine = next.find(({ id }) => id === ownId);
    setDraft(mine && { path: location.pathname, text: mine.text, base: mine.base ?? '' });
    setChainDrafts(next.filter((draft) => draft !== mine));
  }

  function change(next: ChainDraft[], field?: string): void {
    const last = typing.current;
    typing.current = { field, at: Date.now() };
    const goesOn = field !== undefined && last?.field === field && Date.now() - last.at < PAUSE_MS;
    if (!goesOn) setHistory({ past: [...past.slice(1 - MAX_UNDOS), drafts], future: [] });
    // During a save, going back to the old text is a change too.
    store(next.filter(({ id, text }) => isSaving || text !== saved.get(id)?.config));
  }

  function withDraft(all: ChainDraft[], id: string, text: string | undefined, base?: string): ChainDraft[] {
    if (text === undefined) return all.filter((draft) => draft.id !== id);
    const at = all.findIndex((draft) => draft.id === id);
    return at < 0 ? [...all, { id, text, base }] : all.with(at, { id, text, base });
  }

  function edit(texts: [string, string | undefined][], field?: string): void {
    if (texts.every(([id, text]) => text === pipes.find((pipe) => pipe.id === id)?.text)) return;
    const locked = pipes.find(
      ({ id, isReadOnly }) => isReadOnly && texts.some(([each, text]) => each === id && text),
    );
    if (locked) {
      notifications.show({ title: 'Read only', message: `You may not change the pipe "${locked.id}".` });
      return;
    }
    const baseOf = (id: string): string | undefined =>
      (drafts.find((draft) => draft.id === id) ?? { base: saved.get(id)?.config }).base;
    change(
      texts.reduce((all, [id, text]) => withDraft(all, id, text, baseOf(id)), drafts),
      field,
    );
  }

  function travel(to: ChainDraft[], history: { past: ChainDraft[][]; future: ChainDraft[][] }): void {
    typing.current = undefined;
    setHistory(history);
    store(to);
  }

  async function save(): Promise<void> {
    setIsSaving(true);
    const edits = drafts.map(({ id, text }) => ({ id, text, revision: saved.get(id)?.revision }));
    const { data, error } = await client.mutation(SavePipes, { edits });
    setIsSaving(false);
    announceChange();
    setRefusal(error && { drafts, reason: explain(error) });
    if (error || !data) return;
    setJustSaved({ pipes: data.savePipes, answered });
    onSaved(pipes.map(({ id }) => id));
    typing.current = undefined;
    setHistory({ past: [], future: [] });
    if (own) settleDraft(own);
    settleChainDrafts(drafts);
  }

  const conflicts = isSaving
    ? []
    : drafts
        .map((draft) => ({ ...draft, theirs: saved.get(draft.id)?.config }))
        .filter(({ base, theirs }) => base !== theirs);
  return {
    pipes,
    drafts,
    conflicts,
    edit,
    rebase: (id, text) => change(withDraft(drafts, id, text, saved.get(id)?.config)),
    undo:
      past.length > 0 && !isSaving
        ? () => travel(past.at(-1)!, { past: past.slice(0, -1), future: [drafts, ...future] })
        : undefined,
    redo:
      future.length > 0 && !isSaving
        ? () => travel(future[0]!, { past: [...past, drafts], future: future.slice(1) })
        : undefined,
    save: drafts.length > 0 && conflicts.length === 0 && !isSaving ? () => void save() : undefined,
    isSaving,
    refusal: refusal?.drafts === drafts && conflicts.length === 0 ? refusal.reason : undefined,
  };
}
