import { basename } from 'node:path';
import type { Words } from '../../project/shell/arguments.ts';

export interface RunnerCall {
  runner: string;
  /** How to start the runner as this step does, without its arguments. */
  prefix: string[];
}

const LAUNCHERS = new Set(['npx', 'pnpm', 'yarn', 'bunx', 'c8', 'nyc', 'dotenv', 'uv', 'poetry', 'pdm', 'pipenv']);
const NOT_A_LAUNCH = new Set(['add', 'install', 'remove', 'pip', 'sync']);
const JAVASCRIPT_RUNNER = /^_?(vitest|jest|mocha|ava)(\.m?js)?$/;
const DJANGO = /^(manage\.py|django(-admin)?)$/;
/** What these print when they run. Started by a path of their own, they can be out of the observers' reach. */
const OWN_WORDS: Record<string, RegExp> = {
  'bun test': /^bun test v\d/m,
  unittest: /^Ran \d+ tests? in /m,
  'node:test': /^(#|ℹ) tests [1-9]/m,
};

/** Whether a step's runner is not among those that reported, and has run all the same. */
export function mayHaveRunUnseen(step: Words, output: string, reported: readonly string[]): boolean {
  const runner = runnerCallOf(step)?.runner ?? '';
  return !reported.includes(runner) && (OWN_WORDS[runner]?.test(output) ?? false);
}

/** The test runner that a step starts, if it is one whose results are itemised. */
export function runnerCallOf(step: Words): RunnerCall | undefined {
  const program = basename(step[0] ?? '');
  const upTo = (index: number): string[] => step.slice(0, index + 1);

  if (program === 'bun' && step[1] === 'test') return { runner: 'bun test', prefix: upTo(1) };
  if (program === 'cargo' && step[1] === 'nextest') {
    return step[2] === 'run' && !step.includes('--no-run') ? { runner: 'cargo nextest', prefix: upTo(2) } : undefined;
  }
  if (program === 'go' || program === 'cargo') {
    const index = step.indexOf('test');
    const onlyBuilds = step.includes('-c') || step.includes('--no-run');
    return index < 0 || onlyBuilds ? undefined : { runner: `${program} test`, prefix: upTo(index) };
  }

  const launches = LAUNCHERS.has(program) || /^(node|tsx|python[\d.]*|coverage)$/.test(program);
  if (launches && step.some((word) => NOT_A_LAUNCH.has(word))) return undefined;
  const words = (launches ? step : upTo(DJANGO.test(program) ? 1 : 0)).map((word) => basename(word));

  const pytest = words.findLastIndex((word) => word === 'pytest' || word === 'py.test');
  if (pytest >= 0) return { runner: 'pytest', prefix: upTo(pytest) };

  const unittest = words.findIndex((word, index) => isUnittest(words[index - 1], word));
  if (unittest >= 0) return { runner: 'unittest', prefix: upTo(unittest) };

  const playwright = words.indexOf('playwright');
  if (playwright >= 0 && step[playwright + 1] === 'test') {
    return { runner: 'playwright', prefix: ['npx', 'playwright', 'test'] };
  }

  const runner = words.map((word) => JAVASCRIPT_RUNNER.exec(word)?.[1]).find((name) => name !== undefined);
  if (runner !== undefined) return { runner, prefix: ['npx', runner] };

  const node = words.findIndex((word) => word === 'node' || word === 'tsx');
  if (node < 0 || !step.includes('--test')) return undefined;
  const flags = step.slice(node + 1, step.indexOf('--test') + 1);
  return { runner: 'node:test', prefix: words[node] === 'tsx' ? ['npx', 'tsx', ...flags] : ['node', ...flags] };
}

function isUnittest(previous: string | undefined, word: string): boolean {
  return (previous === '-m' && word === 'unittest') || (DJANGO.test(previous ?? '') && word === 'test');
}
