import Router, { useRouter } from 'next/router';
import { type ReactNode, useEffect } from 'react';
import { Dialog } from '../../design/dialog';
import { askToLeave, discardDrafts, setLeaving, useHasUnsaved, useLeaving } from './drafts';

/** Catches the three ways out of a page: a link, the browser's history, and closing or reloading. */
function guard(): () => void {
  const { pathname, href } = location;
  const state: unknown = history.state;
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };

  addEventListener('beforeunload', (event) => event.preventDefault(), options);
  addEventListener(
    'click',
    (event) => {
      const link = (event.target as Element).closest('a');
      const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || link?.target === '_blank';
      if (!link || link.pathname === pathname || opensElsewhere || link.hasAttribute('download')) return;
      event.preventDefault();
      askToLeave(() => void Router.push(link.href));
    },
    options,
  );
  Router.beforePopState(() => {
    if (location.pathname === pathname) return true;
    // The browser has already moved, so step back onto this page while asking.
    history.pushState(state, '', href);
    askToLeave(() => history.back());
    return false;
  });

  return () => {
    listening.abort();
    Router.beforePopState(() => true);
  };
}

export function LeaveGuard(): ReactNode {
  const { asPath } = useRouter();
  const hasDraft = useHasUnsaved();
  const leave = useLeaving();
  useEffect(() => (hasDraft ? guard() : undefined), [hasDraft, asPath]);

  if (!leave) return null;
  return (
    <Dialog
      isDangerous
      title="Leave without saving?"
      confirm="Discard changes"
      onClose={() => setLeaving(undefined)}
      onConfirm={() => {
        discardDrafts();
        leave();
        // The dialog went with the draft.
        return Promise.resolve(false);
      }}
    >
      This config has changes that are not saved.
    </Dialog>
  );
}
