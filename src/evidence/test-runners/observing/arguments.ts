/** Whether a command line names something beside its options, such as a file to run. */
export function hasOperand(args: readonly string[], takesAValue: RegExp): boolean {
  return args.some((arg, index) => !arg.startsWith('-') && !takesAValue.test(args[index - 1] ?? ''));
}

/** The arguments less these options, and less the word after one where that word is its value. */
export function without(args: readonly string[], option: RegExp, isValue = /^$/): string[] {
  return args.filter((arg, index) => {
    const previous = args[index - 1] ?? '';
    return !option.test(arg) && !(option.test(previous) && !previous.includes('=') && isValue.test(arg));
  });
}

/** The last value of a long option, in either spelling. */
export function optionValue(args: readonly string[], option: string): string | undefined {
  const index = args.findLastIndex((arg) => arg === option || arg.startsWith(`${option}=`));
  return index < 0 ? undefined : args[index]?.slice(option.length + 1) || args[index + 1];
}
