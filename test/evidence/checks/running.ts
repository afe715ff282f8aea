import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckRun } from '../../../src/evidence/checks/check-run.ts';
import { type CheckRequest, runCheck } from '../../../src/evidence/checks/run-check.ts';
import { pointsIn } from '../../../src/evidence/coverage/points.ts';
import { reachOfTests, type Watch } from '../../../src/evidence/coverage/reach.ts';
import { testId } from '../../../src/protocol/evidence.ts';
import type { Check } from '../../../src/protocol/plan.ts';
import { packageFile } from '../../../src/support/package-files.ts';
import { printable } from '../../../src/support/text.ts';
import { type Files, folderWith, scratchFolder } from '../../support/project.ts';

/** With what the check printed, from its log. */
export type CheckResult = CheckRun & { output: string };

const TOOLS = packageFile('test', 'tools', 'node_modules');

/** True until `.ci/install-tools` has run. In CI nothing is skipped. */
export const lacksNodeTools = !process.env.CI && !existsSync(TOOLS);

export function tool(name: string): string {
  return join(TOOLS, '.bin', name);
}

/** A package with this test script, and with Jest, Mocha and Vitest installed. */
export function packageWith(script: string, files: Files): string {
  const root = folderWith({ 'package.json': JSON.stringify({ scripts: { test: script } }), ...files });
  symlinkSync(TOOLS, join(root, 'node_modules'));
  return root;
}

export function checkOf(run: string, more: Partial<Check> = {}): Check {
  return { name: 'test', run, cwd: '.', paths: [], timeoutMs: 150_000, ...more };
}

export async function run(root: string, check: string | Check, more: Partial<CheckRequest> = {}): Promise<CheckResult> {
  const request = {
    check: typeof check === 'string' ? checkOf(check) : check,
    root,
    logFile: join(scratchFolder(), 'check.log'),
    signal: new AbortController().signal,
    coverage: false,
    ...more,
  };
  return { ...(await runCheck(request)), output: printable(readFileSync(request.logFile, 'utf8')) };
}

/** The package's test script, without the time that npm takes to start. */
export function runScript(root: string, more: Partial<CheckRequest> = {}): Promise<CheckResult> {
  const { scripts } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as { scripts: { test: string } };
  return run(root, `node_modules/.bin/${scripts.test}`, more);
}

export function statuses({ tests }: CheckResult): Record<string, string> {
  return Object.fromEntries((tests ?? []).map((test) => [testId(test), test.status]));
}

export function messageOf({ tests }: CheckResult, title: string): string | undefined {
  return tests?.find((test) => test.title === title)?.message;
}

/** The lines of a file that could have run and did not. */
export function linesNotRun({ coverage }: CheckResult, path: string): number[] | undefined {
  return coverage?.[path]?.missed.toSorted((a, b) => a - b);
}

/** Watches every line of a file as if it were new, and takes the test files named `a` for new too. */
export async function watching(root: string, path: string): Promise<Watch> {
  const written = Object.fromEntries(['js', 'mjs', 'ts'].map((ending) => [`a.test.${ending}`, []]));
  const text = readFileSync(join(root, path), 'utf8');
  const lines = text.split('\n').map((_, index) => index + 1);
  return { points: (await pointsIn(path, text, { lines, calls: [] })) ?? [], written, built: [] };
}

/** By a test's title, the lines inside functions that it ran; with `more` at the end where more may have run. */
export function linesByTest({ tests, reach }: CheckResult): Record<string, (number | 'more')[]> {
  const entries = (tests ?? []).map((test) => {
    const { ran, isWhole } = reachOfTests(reach)(test);
    const lines = ran.filter(({ inFunction }) => inFunction).map(({ line }) => line);
    return [test.title.replace(/^test_/i, ''), [...lines.toSorted((a, b) => a - b), ...(isWhole ? [] : ['more'])]];
  });
  return Object.fromEntries(entries);
}

export function namesAtTop(root: string): string[] {
  return readdirSync(root).sort();
}

/** Line 3 runs only for a negative number. */
export const SIGN = `function sign(n) {
  if (n < 0) {
    return 'minus';
  }
  // Zero too.
  return 'plus';
}
`;
