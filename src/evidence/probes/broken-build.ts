// The project's own compiler and build, where no check runs them. They run in a copy, since they write files.
import { basename, join } from 'node:path';
import { hasAny, packageIn, textIn } from '../../project/manifests.ts';
import { expandedSteps } from '../../project/shell/steps.ts';
import type { Observation } from '../../protocol/evidence.ts';
import type { Check } from '../../protocol/plan.ts';
import { digest } from '../../support/digest.ts';
import { count } from '../../support/text.ts';
import { buildCommandIn } from '../runs/build.ts';
import { listedDiagnostics, newDiagnostics } from './failed-checks.ts';
import { blocker, notice, type ProbeContext } from './probe.ts';

const TIMEOUT_MS = 180_000;
const COMPILER = /^(tsc|tsgo|vue-tsc|svelte-check)$/;

export async function brokenBuild(context: ProbeContext): Promise<Observation[]> {
  const { repository, pasts, runs, scratch, seen, areChecksDetected } = context;
  const [base] = pasts;
  if (base === undefined || !areChecksDetected || seen.some(({ blocking }) => blocking)) return [];
  if (base.files.every(({ kind }) => kind === 'doc')) return [];
  for (const { check, declarableAs } of buildsBeside(runs, repository.root)) {
    const command = `\`${check.run}\``;
    const now = await scratch.run(check, { doing: `${check.run}, in a scratch copy` });
    if (now.outcome === 'passed') continue;
    const before =
      now.outcome === 'failed'
        ? await scratch.run(check, { doing: `${check.run}, on the base`, tree: base.measurement.tree })
        : now;
    if (before.outcome === 'passed') {
      const errors = newDiagnostics(now, before, base.edits.renames);
      const message = `${command} passed at the base, and now fails in a copy of the project. Mend it, or declare ${declarableAs} in \`test_changes\`.${listedDiagnostics(errors)}`;
      return [
        {
          ...blocker('build_broken', check.name, message, [declarableAs]),
          fingerprint: digest(errors.map(({ text }) => text)),
        },
      ];
    }
    // A project that does not keep it passing has not asked for that.
    const added = newDiagnostics(now, before, base.edits.renames).filter(({ file }) => file !== '');
    if (added.length > 0) {
      const message = `${command} already failed at the base, and has ${count(added.length, 'new problem')}.`;
      return [notice('build_broken', check.name, message + listedDiagnostics(added))];
    }
    if (now.outcome !== 'failed')
      return [notice('not_checked', check.name, `${command} gave no result in a copy. ${now.detail ?? ''}`.trim())];
  }
  return [];
}

/** Less those whose steps a check has run already. */
function buildsBeside(runs: ProbeContext['runs'], root: string): { check: Check; declarableAs: string }[] {
  const done = runs.flatMap(({ check }) => expandedSteps(check.run, join(root, check.cwd)));
  const build = packageIn(root) && buildCommandIn(root, root);
  const steps = build ? expandedSteps(build, root) : [];
  const isNew = steps.some((step) => !done.some((other) => other.join(' ') === step.join(' ')));
  const builds = build !== undefined && !build.startsWith('make') && isNew;
  const isCompiled = [...done, ...(builds ? steps : [])].flat().some((word) => COMPILER.test(basename(word)));
  const hasCompiler = hasAny(root, 'tsconfig.json') && hasAny(root, 'node_modules/.bin/tsc');
  const flag = /"references"\s*:/.test(textIn(root, 'tsconfig.json')) ? '--build' : '--noEmit';
  const entry = (name: string, run: string, declarableAs: string): { check: Check; declarableAs: string } => ({
    check: { name, run, cwd: '.', paths: [], timeoutMs: TIMEOUT_MS },
    declarableAs,
  });
  return [
    ...(hasCompiler && !isCompiled ? [entry('compiler', `node_modules/.bin/tsc ${flag}`, 'tsconfig.json')] : []),
    ...(builds ? [entry('build', build, 'package.json')] : []),
  ];
}
