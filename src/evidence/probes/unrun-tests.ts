// Test files that were written and that no check runs.
import { posix } from 'node:path';
import { kindOf } from '../../project/files.ts';
import { foldersAround, type ModuleTree } from '../../project/modules/sources.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { runsTests } from '../../protocol/proof.ts';
import { unique } from '../../support/collections.ts';
import { listSome } from '../../support/text.ts';
import { isAmong, mayBeIn } from '../sources/declarations.ts';
import { pathsOf, type TestEdit } from '../sources/edits.ts';
import { outlineOf } from '../sources/outline.ts';
import { blocker, notice, type ProbeContext } from './probe.ts';
import { SPECIMEN, type Trees, treesOf } from './trees.ts';

/** By their names or their text, these are for another runner, platform or occasion. */
const OTHER_SUITE =
  /(^|[/_.-])(e2e|integration|acceptance|smoke|browser|cy(press)?|playwright|bench(marks?)?|perf|fuzz|slow|manual|live|types?|d|windows|darwin|\w+bsd|js|wasm|arm64)[/_.-]/i;
const SET_APART =
  /^\/\/go:build |^#!?\[cfg\((?!test\))|\bmark\.(?!parametrize|asyncio)|['"](@playwright\/test|cypress)['"]/m;
const RUNNER = /(?<=['"])(node:test|bun:test|vitest|ava|tape?|uvu)(?=['"])|\bDeno\.test\b/;
const MANIFESTS = ['package.json', 'pyproject.toml', 'setup.py', 'go.mod', 'Cargo.toml', 'pom.xml'];
const MOST_COMPARED = 20;

export async function unrunFiles(context: ProbeContext): Promise<Observation[]> {
  const { tests, pasts, runs, seen } = context;
  // Only where every test that ran is listed does a file's absence from the list mean anything.
  const allListed =
    tests.length > 0 &&
    runs.every(({ incomplete }) => incomplete === undefined) &&
    !seen.some(({ code, blocking }) => blocking && code !== 'test_gone');
  const [base] = pasts;
  if (!allListed || base === undefined) return [];
  const { edits } = base;
  const unloaded = runs.flatMap((run) => run.unloaded.map(({ file }) => file));
  const ran = unique(tests.map(({ file }) => file));
  const hasNoResult = (path: string): boolean => !ran.some((file) => mayBeIn(file, path)) && !isAmong(path, unloaded);
  // They may have run from a build, or through a file that imports them.
  const ranElsewhere = ({ outlines }: TestEdit): boolean =>
    outlines.after.tests.some(({ title }) => tests.some((test) => test.atBase === null && test.title === title));
  const specs = new Set(pasts.slice(1).flatMap(({ measurement }) => measurement.unloaded));
  const isSure = runs.every((run) => run.whole && (run.tests !== null || !runsTests(run.check)));
  const observations: Observation[] = [];
  for (const edit of edits.tests.filter(({ path, outlines }) => outlines.after.tests.length > 0 && hasNoResult(path))) {
    const { path, before } = edit;
    if (specs.has(path)) {
      const message = 'An earlier stage wrote it, and no check runs it any more.';
      observations.push(blocker('test_gone', path, message, [path, ...pathsOf(edits.config)]));
    } else if (before === null && ![...edits.renames.values()].includes(path) && !ranElsewhere(edit)) {
      const peer = isSure ? await peerThatRuns(path, await treesOf(context, base), hasNoResult) : undefined;
      const commands = listSome(
        runs.flatMap((run) => (run.tests ? `\`${run.check.run}\`` : [])),
        2,
      );
      const message = `It holds new tests, and ${commands} runs ${peer} but not this file. Name or place it so that it runs, or add it to the command. If it is for another suite, declare it in \`test_changes\`.`;
      observations.push(
        peer === undefined
          ? notice('not_checked', path, 'It holds new tests, and no check runs it.')
          : blocker('test_never_run', path, message, [path]),
      );
    }
  }
  return observations;
}

/** A test file like this one that runs, provided that the nearest old ones all do. Else it may be of another suite. */
async function peerThatRuns(
  path: string,
  trees: Trees,
  hasNoResult: (path: string) => boolean,
): Promise<string | undefined> {
  const { before, after, inTree, shown } = trees;
  const file = inTree(path);
  const text = await after.read(file);
  if (OTHER_SUITE.test(path.replace(/\.\w+$/, '.')) || SPECIMEN.test(path) || SET_APART.test(text)) return undefined;
  const language = (one: string): string => posix.extname(one).replace(/^\.[cm]?[jt]sx?$/, '.js');
  const home = (one: string, tree: ModuleTree): string | undefined => tree.above(one, ...MANIFESTS)[0];
  const others = [...before.paths].filter(
    (one) =>
      language(one) === language(file) &&
      kindOf(one) === 'test' &&
      after.paths.has(one) &&
      home(one, after) === home(file, after),
  );
  const folders = foldersAround(file).map((folder) => (folder === '.' ? '' : `${folder}/`));
  const groups = [
    others.filter((one) => posix.dirname(one) === posix.dirname(file)),
    ...folders.map((folder) =>
      others.filter(
        (one) => one.startsWith(folder) && !OTHER_SUITE.test(one.replace(/\.\w+$/, '.')) && !SPECIMEN.test(shown(one)),
      ),
    ),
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
