// The steps of a test script that only look at the code, as the first does in `eslint . && vitest run`.
import { basename, join } from 'node:path';
import { textIn } from '../../project/manifests.ts';
import { valuesOf, type Words } from '../../project/shell/arguments.ts';
import { inlineScripts } from '../../project/shell/inline.ts';
import type { Check } from '../../protocol/plan.ts';
import { runnerCallOf } from './runner-calls.ts';

const LINTER =
  /^(eslint|xo|standard|prettier|biome|oxlint|oxfmt|tslint|tsd|tstyche|stylelint|knip|publint|attw|ruff|flake8|black|isort|mypy|pyright|pylint|golangci-lint)$/;
const LAUNCHER = /^(npx|pnpm|yarn|bunx|uv|poetry|python[\d.]*)$/;

/** The `detail` of a check whose linter failed. Its diagnostics are the linter's, whatever its tests did. */
export const LINTER_FAILED = 'It failed before its tests, so they were run without its linters and type checks.';

/** Whether it is TypeScript's compiler, told by a flag or by its config to write nothing. */
export function onlyChecksTypes(words: Words, folder: string): boolean {
  const config = [...valuesOf(words, '-p'), ...valuesOf(words, '--project')][0] ?? 'tsconfig.json';
  return (
    words.includes('--noEmit') || (words.includes('tsc') && /^[^/\n]*"noEmit"\s*:\s*true/m.test(textIn(folder, config)))
  );
}

export function isLinter(words: Words, folder: string): boolean {
  const [first = '', second = ''] = words;
  const tools = LAUNCHER.test(basename(first)) ? words.slice(0, 4) : [first];
  const looksOnly =
    tools.some((word) => LINTER.test(basename(word))) ||
    onlyChecksTypes(words, folder) ||
    /^(go vet|cargo (clippy|fmt)|(c8|nyc|coverage) (report|check-coverage))$/.test(`${first} ${second}`);
  return looksOnly && runnerCallOf(words) === undefined;
}

/** Undefined unless the check has both linters and a test runner. `root` is where it will run. */
export function withoutLinters(check: Check, root: string): Check | undefined {
  const found = new Set<'linter' | 'runner'>();
  const run = inlineScripts(check.run, join(root, check.cwd), (words, text, folder) => {
    if (runnerCallOf(words)) found.add('runner');
    if (!isLinter(words, folder)) return text;
    found.add('linter');
    return 'true';
  });
  return found.size === 2 ? { ...check, run } : undefined;
}
