// A list that refreshes itself must not move under the reader's hand.
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Long enough to click after the pointer has come to rest. */
const AIMING_MS = 1500;

/** The rows to draw, which are the earlier ones while the pointer is finding one. Give `onPointerMove` to their box. */
export function useSteady<Rows>(latest: Rows): { rows: Rows; onPointerMove: () => void } {
  const [held, hold] = useState<Rows>();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  // A browser drops the focus of an element that is moved, as when rows change places.
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused instanceof HTMLElement && document.activeElement === document.body)
      focused.focus({ preventScroll: true });
  });
  const rows = held ?? latest;
  const onPointerMove = (): void => {
    hold(rows);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => hold(undefined), AIMING_MS);
  };
  return { rows, onPointerMove };
}
