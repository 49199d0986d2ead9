import { useState } from 'react';
import type { CombinedError } from 'urql';
import { announceChange } from '../../api/changes';
import { explain } from '../../api/client';
import { withPlainLines } from './config-text';
import { type Draft, setDraft, settleDraft, useDraft } from './drafts';

export interface Saving<Data> {
  /** What the hub has, or the starting point of a new config. */
  config: string;
  isNew?: boolean;
  revision?: string;
  save: (text: string, revision?: string) => Promise<{ data?: Data; error?: CombinedError }>;
  revisionOf?: (data: Data) => string;
  onSaved?: (data: Data) => void;
}

export interface Editing {
  text: string;
  saved: string;
  draft?: Draft;
  /** The hub's config is no longer the one that the draft began from. */
  hasConflict: boolean;
  canSave: boolean;
  isSaving: boolean;
  refusal?: string;
  edit: (text: string) => void;
  /** Makes the text a change of what the hub has now. */
  rebase: (text: string) => void;
  /** `final` is the text as it is to be saved. */
  submit: (final: string) => void;
}

export function useEditing<Data>({
  config,
  isNew,
  revision,
  save,
  revisionOf,
  onSaved,
}: Saving<Data>): Editing {
  const draft = useDraft();
  // Stands in for `config` between a save and the page's next answer, so that the old text does not flash.
  const [justSaved, setJustSaved] = useState<{ base: string; revision?: string }>();
  const isAhead = justSaved && (isNew || Number(justSaved.revision) > Number(revision));
  const held = isAhead ? justSaved : { base: withPlainLines(config), revision };
  const text = draft?.text ?? held.base;
  const [isSaving, setIsSaving] = useState(false);
  const [refusal, setRefusal] = useState<{ text: string; reason: string }>();
  const hasConflict = !!draft && !isNew && !isSaving && draft.base !== held.base;
  const canSave = (!!draft || !!isNew) && !hasConflict;

  // During a save, going back to the old text is a change too.
  const change = (edited: string, base: string): void =>
    setDraft(edited === held.base && !isSaving ? undefined : { path: location.pathname, text: edited, base });

  async function submit(final: string): Promise<void> {
    if (isSaving || !canSave) return;
    setIsSaving(true);
    const { data, error } = await save(final, held.revision);
    setIsSaving(false);
    announceChange();
    const isConflict = error?.graphQLErrors[0]?.extensions.code === 'newer-edit';
    setRefusal(
      error && { text, reason: isConflict ? 'Someone saved a newer version first.' : explain(error) },
    );
    if (error || !data) return;
    setJustSaved({ base: final, revision: revisionOf?.(data) });
    if (isNew) setDraft(undefined);
    else settleDraft({ text, base: held.base }, final);
    onSaved?.(data);
  }

  return {
    text,
    saved: held.base,
    draft,
    hasConflict,
    canSave,
    isSaving,
    refusal: refusal?.text === text && !hasConflict ? refusal.reason : undefined,
    edit: (edited) => change(edited, draft?.base ?? held.base),
    rebase(edited) {
      setRefusal(undefined);
      change(edited, held.base);
    },
    submit: (final) => void submit(final),
  };
}
