// Calling one function on many things.

/** As `flatMap`, for work that takes time. One item at a time, since each may start a process or use a shared copy. */
export async function gather<T, R>(items: Iterable<T>, use: (item: T) => Promise<R[]> | R[]): Promise<R[]> {
  const results: R[][] = [];
  for (const item of items) results.push(await use(item));
  return results.flat();
}

/** The same function, which is called only once for each key: by default its first argument. */
export function memoized<Args extends unknown[], R>(
  make: (...args: Args) => R,
  keyOf: (...args: Args) => unknown = (...args) => args[0],
): (...args: Args) => R {
  const known = new Map<unknown, R>();
  return (...args) => {
    const key = keyOf(...args);
    if (!known.has(key)) known.set(key, make(...args));
    return known.get(key) as R;
  };
}
