import { join, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { mayBeBuilt } from '../../project/copy/ignored-files.ts';
import type { PythonOrigin } from '../../project/copy/python.ts';
import type { ScratchCopy } from '../../project/copy/scratch-copy.ts';
import type { Repository } from '../../project/git/repository.ts';
import { fromRoot } from '../../project/paths.ts';
import { footprintOf } from '../../project/shell/writes.ts';
import type { Measurement } from '../../protocol/evidence.ts';
import type { Plan } from '../../protocol/plan.ts';
import { listSome } from '../../support/text.ts';
import { detectChecks } from '../checks/detect.ts';
import { readEarlier } from '../past/history.ts';
import { buildCommandIn, buildOf, builtBesideSource } from '../runs/build.ts';
import { findLeak, NO_INSTALL } from '../runs/scratch.ts';
import { pathsOf } from '../sources/edits.ts';
import type { Answer, Question } from './exchange.ts';

interface Setting {
  repository: Repository;
  base: Measurement;
  plan: Plan;
  signal: AbortSignal;
}

/** Makes the copy hold the working tree as it is, with the base's source. Nothing of the command is run here. */
export async function fillWithBase(copy: ScratchCopy, { words, cwd }: Question, setting: Setting): Promise<Answer> {
  const { repository, base, plan, signal } = setting;
  const { root, treeRoot, prefix } = repository;
  if (fromRoot(treeRoot, cwd) === undefined) return { obstacle: 'the command starts outside the project' };
  const { tree, ignored } = await repository.survey();
  const work = await repository.changes(base.tree, tree);
  const [past] = await readEarlier(repository, { tree, work, earlier: [base], rules: plan.settings.files });
  const { source: edited = [], config = [] } = past?.edits ?? {};
  // A script that was written to try something is no test by its name, and must be there to run.
  const named = new Set(words.map((word) => resolve(cwd, word)));
  const scripts = edited.filter(({ path, before }) => before === null && named.has(resolve(treeRoot, prefix, path)));
  const source = edited.filter((edit) => !scripts.includes(edit));

  const builds = await Promise.all((plan.checks ?? detectChecks(root)).map((one) => buildOf(one, repository, tree)));
  const step = builds.find((build) => build?.step)?.step;
  const run = step?.run ?? buildCommandIn(root, root);
  const beside = run ? builtBesideSource({ tracked: [...(await repository.list(tree)).keys()], ignored }) : [];
  const lacking = ignored.filter((path) => mayBeBuilt(root, path));
  const carried = ignored.filter((path) => !lacking.includes(path) && !beside.includes(path));
  const replace = source.map(({ path, earlierSource }) => ({ path, content: earlierSource }));
  await copy.fill({ tree, replace, ignored: carried, signal });

  const leakIf = (pythonOrigin: PythonOrigin): string | null => findLeak({ pythonOrigin }, pathsOf(source), carried);
  // Claude Code's sandbox puts hidden files in the tree for as long as a command runs.
  const shared = pathsOf([...scripts, ...config.filter(({ path, before }) => before || !path.startsWith('.'))]);
  return {
    top: copy.top,
    lacking,
    build: run ? { run, folder: join(copy.root, step?.cwd ?? '.'), isNeeded: step !== undefined } : undefined,
    leaks: { copy: leakIf('copy'), original: leakIf('original'), unknown: leakIf('unknown') },
    variables: NO_INSTALL,
    isTestRun: footprintOf([quote(words)], cwd).does.has('tests'),
    notes: [
      ...(source.length === 0 ? ['No source differs from the base.'] : []),
      ...(shared.length > 0 ? [`Both sides have today's ${listSome(shared, 4)}.`] : []),
    ],
  };
}
