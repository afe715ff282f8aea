/** The name of a script or task that runs tests, such as `test`, `test:unit` or `web#e2e-test`. */
export const TEST_TASK = /^(?!-)(.*[:#=,-])?(tests?|coverage)([:,-].*)?$/;

/** The name of a task that only makes what the tests need. */
export const BUILD_TASK = /^(.*#)?(build|compile|codegen|generate)\b/;

/** A command's own arguments, and from `--` on, those that it hands to its tasks. */
export function split(args: readonly string[]): [own: string[], handedOn: string[]] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return [args.slice(0, end), args.slice(end)];
}

/** Joins each of these options to its value, so that it is one word: `--base main` becomes `--base=main`. */
export function joined(args: readonly string[], options: RegExp): string[] {
  const takesNext = (index: number): boolean => options.test(args[index] ?? '') && /^[^-]/.test(args[index + 1] ?? '');
  return args.flatMap((arg, index) => {
    if (takesNext(index - 1)) return [];
    return takesNext(index) ? `${arg}=${args[index + 1]}` : arg;
  });
}

/** Takes out options, whether or not they have `=value`. */
export function without(args: readonly string[], options: RegExp): string[] {
  return args.filter((arg) => !options.test(arg.replace(/=.*/s, '')));
}
