/** Bad usage, config or set-up: exit 2. The message says where, what was expected and what to do. */
export class UserError extends Error {
  override name = 'UserError';
}

/** The user stopped a run while it was being set up, so no journal says so: exit 130. */
export class StoppedEarly extends UserError {
  override name = 'StoppedEarly';
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Undefined where the action fails with a system error that is expected. */
export function unlessFails<T>(expectedCodes: string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (expectedCodes.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** Null where `asking` fails in a way that is expected. */
export function orNull<T>(asking: Promise<T>, isExpected: (error: unknown) => boolean): Promise<T | null> {
  return asking.catch((error: unknown) => {
    if (isExpected(error)) return null;
    throw error;
  });
}

/** Undefined where the look fails, for whatever reason. */
export function orUndefined<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}
