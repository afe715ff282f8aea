const LONGEST_GAP_MS = 2000;

/**
 * Returns a function that gives the time since this call, less what the process spent suspended or the computer asleep.
 * It knows those by a long gap between two readings, so read it at least once a second.
 */
export function stopwatch(): () => number {
  let readAt = performance.now();
  let elapsedMs = 0;
  return () => {
    const now = performance.now();
    elapsedMs += Math.min(now - readAt, LONGEST_GAP_MS);
    readAt = now;
    return elapsedMs;
  };
}
