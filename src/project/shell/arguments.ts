// Options and operands among a command's words. The programs that run inside test runners bundle it, so it imports nothing.

/** The words of one simple command, less the variables that are set before it and where its output goes. */
export type Words = string[];

/** A command's own arguments, and those after `--`, which it passes on. */
export function ownAndPassed(args: readonly string[]): [own: Words, passed: Words] {
  const end = [...args, '--'].indexOf('--');
  return [args.slice(0, end), args.slice(end + 1)];
}

/** What a command line names beside its options and their values, such as a file to run. */
export function operandsOf(args: readonly string[], takesValue?: RegExp): Words {
  return args.filter((arg, at) => !arg.startsWith('-') && !takesValue?.test(args[at - 1] ?? ''));
}

/** A program's own options with their values, and all from its first operand on, such as a script and its arguments. */
export function optionsAndRest(args: readonly string[], takesValue: RegExp): [options: Words, rest: Words] {
  const at = args.findIndex((arg, index) => !/^[-+]/.test(arg) && !takesValue.test(args[index - 1] ?? ''));
  return at < 0 ? [[...args], []] : [args.slice(0, at), args.slice(at)];
}

/** The values of an option, whether after a space or an equals sign. */
export function valuesOf(args: readonly string[], ...options: string[]): string[] {
  return args.flatMap((arg, at) => {
    const [option = '', attached] = arg.split(/=(.*)/s);
    return options.includes(option) ? [attached ?? args[at + 1] ?? ''] : [];
  });
}

/** Joins each of these options to its value, so that it is one word: `--base main` becomes `--base=main`. */
export function joined(args: readonly string[], options: RegExp): Words {
  const takesNext = (at: number): boolean => options.test(args[at] ?? '') && /^[^-]/.test(args[at + 1] ?? '');
  return args.flatMap((arg, at) => {
    if (takesNext(at - 1)) return [];
    return takesNext(at) ? `${arg}=${args[at + 1]}` : arg;
  });
}

/** Takes out options, whether or not they have `=value`, and the word after one where that word is its value. */
export function without(args: readonly string[], options: RegExp, isValue?: RegExp): Words {
  const isOption = (arg: string): boolean => options.test(arg.replace(/=.*/s, ''));
  return args.filter((arg, at) => !isOption(arg) && !(options.test(args[at - 1] ?? '') && isValue?.test(arg)));
}

export function dropWhile(words: readonly string[], pattern: RegExp): Words {
  const at = words.findIndex((word) => !pattern.test(word));
  return at < 0 ? [] : words.slice(at);
}
