import { useSyncExternalStore } from 'react';

export interface Draft {
  /** The path of the page that it is written on. */
  path: string;
  text: string;
  /** The config as it was when the editing began. */
  base: string;
}

/** A pipe other than the page's own, edited with it as a chain. A new one has no `base`. */
export interface ChainDraft {
  id: string;
  text: string;
  base?: string;
}

// The draft lives outside the page, so that it outlasts a change of tab and an ended login.
let draft: Draft | undefined;
let chain: { path: string; drafts: ChainDraft[] } | undefined;
/** Set while the user is being asked whether to leave. */
let leaving: (() => void) | undefined;
const listeners = new Set<() => void>();
const announce = (): void => listeners.forEach((listener) => listener());

export function setDraft(next: Draft | undefined): void {
  draft = next;
  announce();
}

export function setChainDrafts(drafts: ChainDraft[]): void {
  chain = drafts.length > 0 ? { path: location.pathname, drafts } : undefined;
  announce();
}

export function setLeaving(leave: (() => void) | undefined): void {
  leaving = leave;
  announce();
}

export function discardDrafts(): void {
  draft = chain = leaving = undefined;
  announce();
}

const chainHere = (): ChainDraft[] | undefined =>
  chain?.path === location.pathname ? chain.drafts : undefined;
const draftHere = (): Draft | undefined => (draft?.path === location.pathname ? draft : undefined);
const hasUnsaved = (): boolean => !!(draftHere() ?? chainHere());

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useDraft = (): Draft | undefined => useSyncExternalStore(subscribe, draftHere);
export const useChainDrafts = (): ChainDraft[] | undefined => useSyncExternalStore(subscribe, chainHere);
export const useHasUnsaved = (): boolean => useSyncExternalStore(subscribe, hasUnsaved);
export const useLeaving = (): (() => void) | undefined => useSyncExternalStore(subscribe, () => leaving);

/** Leaves at once, or, with unsaved changes, after the user agrees to lose them. */
export function askToLeave(leave: () => void): void {
  if (hasUnsaved()) setLeaving(leave);
  else leave();
}

/** After a save, only what was typed while it was on its way is still unsaved. By then the draft may be of another config. */
export function settleDraft(sent: Pick<ChainDraft, 'text' | 'base'>, saved = sent.text): void {
  if (!draft || draft.base !== sent.base) return;
  setDraft(draft.text === sent.text ? undefined : { ...draft, base: saved });
}

/** As `settleDraft`, for the other pipes of a chain. */
export function settleChainDrafts(sent: ChainDraft[]): void {
  if (!chain) return;
  const drafts = chain.drafts.flatMap((each) => {
    const text = sent.find(({ id }) => id === each.id)?.text;
    return text === each.text ? [] : { ...each, base: text ?? each.base };
  });
  chain = drafts.length > 0 ? { ...chain, drafts } : undefined;
  announce();
}
