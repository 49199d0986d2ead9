import { type RefObject, useEffect, useLayoutEffect, useRef } from 'react';
import { changeAddress } from '../../use-address';
import type { VersionWindow } from './use-version-window';

export const rowHeight = 32;
/** So near an end of the window, the next one is asked for. */
const marginRows = 25;
const restMs = 150;

/** The first row in view, and how much of it is scrolled past. */
interface Place {
  offset: number;
  hidden: number;
}

/**
 * Keeps the rows in view where they are while the window moves under them, and keeps the first of them in the address
 * as `top`. When something else changes `top`, it goes there. At the very top it follows the newest.
 */
export function useLogScroll(window: VersionWindow): {
  ref: RefObject<HTMLDivElement | null>;
  onScroll: () => void;
} {
  const ref = useRef<HTMLDivElement>(null);
  const state = useRef({
    place: undefined as Place | undefined,
    /** What this hook has put in the address and has yet to get the window of, oldest first. */
    asked: [] as (number | undefined)[],
    shown: undefined as VersionWindow | undefined,
    scrollTop: 0,
    timer: 0,
  });

  useLayoutEffect(() => {
    const [scroller, now] = [ref.current!, state.current];
    const { top, versions } = window;
    // The browser may have scrolled since the last event. Back to the end, it is the rows that have become fewer.
    const isAtEnd = scroller.scrollTop >= scroller.scrollHeight - scroller.clientHeight - 1;
    let unheard = Math.max(isAtEnd ? 0 : -Infinity, scroller.scrollTop - now.scrollTop);
    const hasMoved = top !== now.shown?.top;
    if (window.list !== now.shown?.list || (hasMoved && !now.asked.includes(top))) {
      now.asked = [];
      unheard = 0;
      clearTimeout(now.timer);
      now.place = top === undefined ? undefined : { offset: top, hidden: 0 };
    }
    now.asked.splice(0, now.asked.indexOf(top) + 1);
    now.shown = window;
    const { place } = now;
    const index = place ? versions.findIndex(({ offset }) => Number(offset) <= place.offset) : 0;
    scroller.scrollTop = (index < 0 ? versions.length : index) * rowHeight + (place?.hidden ?? 0) + unheard;
    now.scrollTop = scroller.scrollTop - unheard;
  }, [window]);

  useEffect(() => () => clearTimeout(state.current.timer), []);

  function onScroll(): void {
    const [{ scrollTop, scrollHeight, clientHeight }, now] = [ref.current!, state.current];
    if (scrollTop === now.scrollTop) return;
    now.scrollTop = scrollTop;
    const first = window.versions[Math.floor(scrollTop / rowHeight)];
    const isAtNewest = scrollTop <= 0 && !window.hasNewer;
    now.place =
      first && !isAtNewest ? { offset: Number(first.offset), hidden: scrollTop % rowHeight } : undefined;

    const save = (): void => {
      const top = now.place?.offset;
      if (top === [now.shown?.top, ...now.asked].at(-1)) return;
      now.asked.push(top);
      changeAddress({ top: top === undefined ? null : String(top) });
    };
    const margin = marginRows * rowHeight;
    const isNearEdge =
      (window.hasNewer && scrollTop < margin) ||
      (window.hasOlder && scrollHeight - scrollTop - clientHeight < margin);
    clearTimeout(now.timer);
    if (isNearEdge && now.asked.length === 0) save();
    else now.timer = globalThis.window.setTimeout(save, restMs);
  }

  return { ref, onScroll };
}
