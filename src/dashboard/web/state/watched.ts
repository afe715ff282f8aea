import { useLayoutEffect, useState } from 'preact/hooks';

/** A value kept outside the components, which redraw when it is set. */
export interface Watched<T> {
  get(): T;
  set(value: T): void;
  /** A hook. */
  use(): T;
}

export function watched<T>(initial: T): Watched<T> {
  let current = initial;
  const watchers = new Set<(value: T) => void>();
  return {
    get: () => current,
    set(value) {
      current = value;
      for (const watcher of watchers) watcher(value);
    },
    use() {
      const [, redraw] = useState(current);
      useLayoutEffect(() => {
        watchers.add(redraw);
        redraw(current);
        return () => void watchers.delete(redraw);
      }, []);
      return current;
    },
  };
}
