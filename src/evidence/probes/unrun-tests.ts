// Tests that were written and that no check runs.
import { posix } from 'node:path';
import { kindOf } from '../../project/files.ts';
import { foldersAround, stemOf } from '../../project/modules/sources.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { runsTests } from '../../protocol/proof.ts';
import { gather } from '../../support/calls.ts';
import { surplus } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { listSome, literally } from '../../support/text.ts';
import { unloadedIn } from '../past/history.ts';
import { filesOf } from '../runs/reruns.ts';
import { type DeadTest, deadTestsIn, NEEDS_PYTEST } from '../sources/dead-tests.ts';
import { isAmong, mayBeIn } from '../sources/declarations.ts';
import { pathsOf, type TestEdit } from '../sources/edits.ts';
import { outlineOf } from '../sources/outline.ts';
import { blocker, hasNewFailure, notice, type ProbeContext } from './probe.ts';
import { SPECIMEN, type Trees } from './trees.ts';

/** By their names or their text, these are for another runner, platform or occasion. */
const OTHER_SUITE =
  /(^|[/_.-])(e2e|integration|acceptance|smoke|browser|cy(press)?|playwright|bench(marks?)?|perf|fuzz|slow|manual|live|types?|d|windows|darwin|\w+bsd|js|wasm|arm64)[/_.-]/i;
const SET_APART = /^\/\/go:build (?!ignore\s*$)|^#!?\[cfg\((?!test\))|\bmark\.(?!parametrize|asyncio)/m;
const RUNNER = /(?<=['"])(node:test|bun:test|vitest|ava|tape?|uvu|@playwright\/test|cypress)(?=['"])|\bDeno\.test\b/;
const MANIFESTS = ['package.json', 'pyproject.toml', 'setup.py', 'go.mod', 'Cargo.toml', 'pom.xml'];
const MOST_COMPARED = 20;

export async function neverRunTests(context: ProbeContext): Promise<Observation[]> {
  const { tests, base, pasts, runs, seen, trees } = context;
  // Only where every test that ran is listed does a file's absence from the list mean anything.
  if (tests.length === 0 || hasNewFailure(seen) || runs.some(({ incomplete }) => incomplete !== undefined)) return [];
  const { edits } = base;
  const unloaded = unloadedIn(runs);
  const ran = filesOf(tests);
  const hasNoResult = (path: string): boolean => !ran.some((file) => mayBeIn(file, path)) && !isAmong(path, unloaded);
  // They may have run from a build, or through a file that imports them.
  const ranElsewhere = ({ outlines }: TestEdit): boolean =>
    outlines.after.tests.some(({ title }) => tests.some((test) => test.atBase === null && test.title === title));
  const specs = new Set(pasts.slice(1).flatMap(({ measurement }) => measurement.unloaded));
  const isSure = runs.every((run) => run.whole && (run.tests !== null || !runsTests(run.check)));
  const commands = runs.flatMap((run) => (run.tests ? `\`${run.check.run}\`` : []));

  const whyUnrun = async (edit: TestEdit): Promise<Observation[]> => {
    const { path, before } = edit;
    if (specs.has(path)) {
      const message = 'An earlier stage wrote it, and no check runs it any more.';
      return [blocker('test_gone', path, message, [path, ...pathsOf(edits.config)])];
    }
    if (before !== null || [...edits.renames.values()].includes(path) || ranElsewhere(edit)) return [];
    if (await isUndeclaredModule(path, trees)) {
      const message = 'It holds new tests, and no `mod` declares it, so it is never compiled. Declare the module.';
      return [blocker('test_never_run', path, message, [path])];
    }
    const peer = isSure ? await peerThatRuns(path, trees, hasNoResult) : undefined;
    if (peer === undefined) return [notice('not_checked', path, 'It holds new tests, and no check runs it.')];
    const message = `It holds new tests, and ${listSome(commands, 2)} runs ${peer} but not this file. Name or place it so that it runs, or add it to the command. If it is for another suite, declare it in \`test_changes\`.`;
    return [blocker('test_never_run', path, message, [path])];
  };
  const present = isSure ? edits.tests.filter(({ after }) => after !== null) : [];
  const silent = edits.tests.filter(({ path, outlines }) => outlines.after.tests.length > 0 && hasNoResult(path));
  return [...(await gather(present, ({ path }) => deadTests(path, context))), ...(await gather(silent, whyUnrun))];
}

/** The new tests that do not run, in a file that does. */
async function deadTests(path: string, { tests, runs, trees }: ProbeContext): Promise<Observation[]> {
  const { before, after, inTree, formerly } = trees;
  // In these languages, the file is compiled with the others whether or not it has a test.
  const unit = (file: string): string => file.replace(/[^/]*_test\.go$/, '.go').replace(/.*\.rs$/, '.rs');
  const results = tests.filter(({ file }) => mayBeIn(unit(file), unit(path)));
  const text = await after.read(inTree(path));
  if (results.length === 0 || SPECIMEN.test(path) || /^\/\/go:build /m.test(text)) return [];
  const [now, old] = [
    await deadTestsIn(path, text),
    await deadTestsIn(path, await before.read(formerly(inTree(path)))),
  ];
  const hasNoResult = ({ shownBy }: DeadTest): boolean =>
    shownBy.length === 0 || !results.some(({ name }) => shownBy.every((part) => name.includes(part)));
  const keyOf = ({ title, shownBy }: DeadTest): string => [title, ...shownBy].join();
  const dead: DeadTest[] = [];
  for (const test of surplus(now.filter(hasNoResult), old, keyOf)) {
    const { title, reachedBy, within, why } = test;
    const passed = (wanted: string): boolean => results.some((one) => one.title === wanted && one.status === 'passed');
    if (within && (!passed(within) || results.some(({ name }) => name.includes(title)))) continue;
    if (why === NEEDS_PYTEST && !runs.every(({ check }) => !runsTests(check) || /-m unittest/.test(check.run)))
      continue;
    const isUsed = (name: string): boolean => new RegExp(`(?<!(def|class|func|fn|void) )\\b${name}\\b`).test(text);
    // Another file would reach a method by way of its class.
    if (!reachedBy.some(isUsed) && (await after.mentioning(reachedBy.slice(0, 1))).length <= 1) dead.push(test);
  }
  const message = dead.slice(0, 5).map(({ title, line, why }) => `\`${title}\`, at line ${line}, never runs: ${why}.`);
  const advice = 'If that is meant, declare this file in `test_changes`.';
  return dead.slice(0, 1).map(({ line }) => ({
    ...blocker('test_never_run', path, [...message, advice].join('\n'), [path]),
    line,
    fingerprint: digest(dead.map(keyOf)),
  }));
}

/** Cargo compiles what is under `src` only by way of a `mod`, but for the roots of its targets. */
async function isUndeclaredModule(path: string, { after, inTree }: Trees): Promise<boolean> {
  if (!/(^|\/)src\/(?!bin\/|(lib|main)\.rs).*\.rs$/.test(path) || SPECIMEN.test(path)) return false;
  const name = posix.basename(stemOf(path).replace(/\/mod$/, ''));
  const declares = new RegExp(
    `\\bmod (r#)?${literally(name)}\\s*;|\\b${literally(name)}(/mod)?\\.rs"|\\bautomod\\b|\\bmod \\$`,
  );
  for (const other of await after.mentioning([name, 'automod']))
    if (other !== inTree(path) && /\.(rs|toml)$/.test(other) && declares.test(await after.read(other))) return false;
  return true;
}

/** A test file like this one that runs, provided that the nearest old ones all do. Else it may be of another suite. */
async function peerThatRuns(
  path: string,
  { before, after, inTree, shown }: Trees,
  hasNoResult: (path: string) => boolean,
): Promise<string | undefined> {
  const file = inTree(path);
  const text = await after.read(file);
  const isApart = (one: string): boolean => OTHER_SUITE.test(one.replace(/\.\w+$/, '.')) || SPECIMEN.test(one);
  if (isApart(path) || SET_APART.test(text)) return undefined;
  const language = (one: string): string => posix.extname(one).replace(/^\.[cm]?[jt]sx?$/, '.js');
  const home = (one: string): string | undefined => after.above(one, ...MANIFESTS)[0];
  const others = before.filter(
    (one) =>
      language(one) === language(file) && kindOf(one) === 'test' && after.paths.has(one) && home(one) === home(file),
  );
  const folders = foldersAround(file).map((folder) => (folder === '.' ? '' : `${folder}/`));
  const groups = [
    others.filter((one) => posix.dirname(one) === posix.dirname(file)),
    ...folders.map((folder) => others.filter((one) => one.startsWith(folder) && !isApart(shown(one)))),
  ];
  for (const group of groups) {
    for (const silent of group.filter((one) => hasNoResult(shown(one))).slice(0, MOST_COMPARED))
      if ((await outlineOf(silent, await before.read(silent))).tests.length > 0) return undefined;
    const peer = group.find((one) => !hasNoResult(shown(one)));
    if (peer === undefined) continue;
    const [own, theirs] = [text, await before.read(peer)].map((one) => RUNNER.exec(one)?.[0]);
    return own === undefined || own === theirs ? shown(peer) : undefined;
  }
  return undefined;
}
