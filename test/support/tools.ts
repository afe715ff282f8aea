import which from 'which';

/** For `describe.skipIf(lacks('go'))`. In CI nothing is skipped, so a missing program fails there. */
export function lacks(...programs: string[]): boolean {
  return !process.env.CI && programs.some((program) => which.sync(program, { nothrow: true }) === null);
}
