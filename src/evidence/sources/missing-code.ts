import { posix } from 'node:path';
import { definitionsIn } from '../../project/syntax/definitions.ts';
import type { FileChange } from '../../protocol/tree.ts';
import { memoized } from '../../support/calls.ts';
import type { ReadText } from './edits.ts';

const JAVASCRIPT_MODULE = /(?:Cannot find module '|Failed to load url )([^'\s]+)/;
const PYTHON_MODULE = /No module named '([\w.]+)'/;
/** Each captures a name that was used and is not there. */
const MISSING_NAME = [
  /([\w$]+)\)? is not (?:a function|a constructor|defined)/,
  /(?:does not provide an export|Export) named '([\w$]+)'/,
  /(?:cannot import name|(?<!'NoneType' object )has no attribute) '(\w+)'/,
  /undefined: (?:\w+\.)?(\w+)/,
  /(?:cannot find [\w, ]+|no method named) `(\w+)`/,
];

/** Why a test, or a file of tests, failed. */
export interface TestFailure {
  file: string;
  message?: string;
}

/** Tells whether a failure names a module or a definition that the change adds, and so can have no other cause. */
export function missingCodeOf(
  source: readonly FileChange[],
  read: ReadText,
): (failure: TestFailure) => Promise<boolean> {
  const created = source.filter(({ before }) => before === null).map(({ path }) => path);
  const isAdded = memoized((name: string) => addsDefinition(source, name, read));
  return async (failure) => {
    if (created.some((path) => namesModule(failure, path))) return true;
    const name = missingName(failure);
    return name !== undefined && isAdded(name);
  };
}

export function missingName({ message = '' }: TestFailure): string | undefined {
  return MISSING_NAME.map((form) => form.exec(message)?.[1]).find(Boolean);
}

function namesModule({ file, message = '' }: TestFailure, path: string): boolean {
  const python = PYTHON_MODULE.exec(message)?.[1]?.replaceAll('.', '/');
  if (python !== undefined) return [`/${python}.py`, `/${python}/__init__.py`].some((end) => `/${path}`.endsWith(end));
  const specifier = JAVASCRIPT_MODULE.exec(message)?.[1];
  if (!specifier?.startsWith('.')) return specifier === path;
  const stem = (module: string): string => module.replace(/\.[cm]?[jt]sx?$/, '').replace(/\/index$/, '');
  return stem(posix.join(posix.dirname(file), specifier)) === stem(path);
}

async function addsDefinition(source: readonly FileChange[], name: string, read: ReadText): Promise<boolean> {
  for (const { path, before, after } of source) {
    const defines = async (text: string): Promise<boolean> =>
      text.includes(name) && (await definitionsIn(path, text)).some((definition) => definition.name === name);
    if ((await defines(await read(after))) && !(await defines(await read(before)))) return true;
  }
  return false;
}
