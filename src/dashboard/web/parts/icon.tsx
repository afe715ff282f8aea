import type { JSX } from 'preact';

/** Strokes on a grid of 16 by 16. */
const PATHS = {
  check: 'M3.25 8.5l3 3l6.5-7',
  cross: 'M4 4l8 8M12 4l-8 8',
  warning: 'M8 2.25l6.25 11h-12.5zM8 6.5v3M8 11.4v.1',
  pause: 'M5.75 3.75v8.5M10.25 3.75v8.5',
  stop: 'M4.25 4.25h7.5v7.5h-7.5z',
  spinner: 'M8 2.5a5.5 5.5 0 1 1-5.5 5.5',
  ring: 'M8 4.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 1 0 0-7',
  info: 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5M8 7.5v3.5M8 5v.1',
  lock: 'M3.75 7.25h8.5v6.5h-8.5zM5.5 7.25v-2.25a2.5 2.5 0 0 1 5 0v2.25',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9M10.5 10.5l3.25 3.25',
  copy: 'M5.75 5.75h7.5v7.5h-7.5zM3 10.25h-.25v-7.5h7.5v.25',
  sun: 'M8 5.25a2.75 2.75 0 1 0 0 5.5a2.75 2.75 0 1 0 0-5.5M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7',
  moon: 'M13.5 9.5a5.75 5.75 0 1 1-7-7a4.75 4.75 0 0 0 7 7',
};

export type IconName = keyof typeof PATHS;

/** Always beside words that say the same, so it is hidden from screen readers. */
export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
