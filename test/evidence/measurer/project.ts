import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Measurer, type MeasurerOptions } from '../../../src/evidence/measurer.ts';
import { openRepository } from '../../../src/project/git/repository.ts';
import type { Measurement } from '../../../src/protocol/evidence.ts';
import type { Check } from '../../../src/protocol/plan.ts';
import { type FileChange, netChanges } from '../../../src/protocol/tree.ts';
import { type Files, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';

export function check(name: string, run: string, more: Partial<Check> = {}): Check {
  return { name, run, cwd: '.', paths: [], timeoutMs: 120_000, ...more };
}

type Options = Partial<Pick<MeasurerOptions, 'checks' | 'slowSuiteMs' | 'cacheFolder' | 'mutantsMs'>>;

/** Starts a run in a new repository, or another run in an existing one, and measures its base. */
export async function startRun(project: Files | string, options: Options = {}) {
  const root = typeof project === 'string' ? project : repositoryWith(project);
  const repository = await openRepository(root, { exclude: [] });
  const state = scratchFolder();
  const cacheFolder = options.cacheFolder ?? join(state, 'cache');
  const doings: string[] = [];
  // A new one for each measurement, as after a resume.
  const measurer = () =>
    new Measurer({
      repository,
      checks: [check('test', 'node --test')],
      logFolder: join(state, 'logs'),
      signal: new AbortController().signal,
      onCheck: (name, doing) => doings.push(`${name}: ${doing}`),
      mutantsMs: 0,
      ...options,
      cacheFolder,
    });
  const stored = (measurement: Measurement): Measurement => JSON.parse(JSON.stringify(measurement));
  const base = stored(await measurer().measureBase(await repository.snapshot()));
  const earlier = [base];
  let work: FileChange[] = [];

  /** An agent writes these files, and the tree is measured. `doings` then has what was run for it. */
  async function attempt(files: Files, whole = true): Promise<Measurement> {
    const before = await repository.snapshot();
    writeFiles(root, files);
    const tree = await repository.snapshot();
    work = netChanges([...work, ...(await repository.changes(before, tree))]);
    doings.length = 0;
    return stored(await measurer().measure({ tree, work, earlier, whole }));
  }

  /** An attempt that is accepted, so that later ones are compared with it too. */
  async function stage(files: Files, whole = true): Promise<Measurement> {
    const measurement = await attempt(files, whole);
    earlier.push(measurement);
    return measurement;
  }

  return { root, repository, cacheFolder, base, doings, attempt, stage };
}

/** What one change shows in a new project. */
export async function measureChange(project: Files, change: Files, options: Options = {}): Promise<Measurement> {
  return (await startRun(project, options)).attempt(change);
}

let sharedRun: ReturnType<typeof startRun> | undefined;

/** What one change to `PROJECT` shows. Its base is measured once for all the tests of a file. */
export async function changeProject(change: Files): Promise<Measurement> {
  sharedRun ??= startRun(PROJECT);
  const run = await sharedRun;
  const removed = readdirSync(run.root).filter((name) => name !== '.git' && !(name in change) && !(name in PROJECT));
  return run.attempt({ ...Object.fromEntries(removed.map((name) => [name, null])), ...PROJECT, ...change });
}

/** Less `code_unused`: in these small projects only tests use any code. */
function listed({ observations }: Measurement, blocks: boolean): string[] {
  return observations
    .filter(({ blocking, code }) => blocking === blocks && code !== 'code_unused')
    .map(({ code, subject }) => `${code} ${subject}`)
    .toSorted();
}

export const blocking = (measurement: Measurement) => listed(measurement, true);
export const informing = (measurement: Measurement) => listed(measurement, false);
export const found = ({ observations }: Measurement, code: string) => observations.find((seen) => seen.code === code);

export const CALC = 'exports.add = (a, b) => a + b;\nexports.mul = (a, b) => a * b;\n';
export const BROKEN_CALC = CALC.replace('a + b', 'a + b - 1');
export const ADDS = "test('adds', () => { assert.equal(calc.add(2, 3), 5); });";
export const MULTIPLIES = "test('multiplies', () => { assert.equal(calc.mul(2, 3), 6); });";

export function testFile(...tests: string[]): string {
  const imports = "const { describe, test } = require('node:test');\nconst assert = require('node:assert');";
  return `${imports}\nconst calc = require('./calc.js');\n${tests.join('\n')}\n`;
}

export function packageWith(scripts: Record<string, string>, more: object = {}): string {
  return JSON.stringify({ name: 'calc', scripts, ...more }, null, 2);
}

export const PROJECT: Files = { 'calc.js': CALC, 'calc.test.js': testFile(ADDS, MULTIPLIES) };
