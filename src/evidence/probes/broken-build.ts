// The project's own compiler and build, where no check runs them. They run in a copy, since they write files.
import { basename, join } from 'node:path';
import { hasAny, packageIn, textIn } from '../../project/manifests.ts';
import { expandedSteps } from '../../project/shell/steps.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { digest } from '../../support/digest.ts';
import { count } from '../../support/text.ts';
import { buildCommandIn } from '../runs/build.ts';
import { listedDiagnostics, newDiagnostics } from './failed-checks.ts';
import { blocker, hasNewFailure, notice, type ProbeContext } from './probe.ts';

const TIMEOUT_MS = 180_000;
const COMPILER = /^(tsc|tsgo|vue-tsc|svelte-check)$/;

export async function brokenBuild(context: ProbeContext): Promise<Observation[]> {
  const { repository, base, runs, scratch, seen, areChecksDetected } = context;
  if (!areChecksDetected || hasNewFailure(seen)) return [];
  if (base.files.every(({ kind }) => kind === 'doc')) return [];
  for (const { name, run, declarableAs } of buildsBeside(runs, repository.root)) {
    const check = { name, run, cwd: '.', paths: [], timeoutMs: TIMEOUT_MS };
    const command = `\`${run}\``;
    const now = await scratch.run(check, { doing: `${run}, in a scratch copy` });
    if (now.outcome === 'passed') continue;
    const before =
      now.outcome === 'failed'
        ? await scratch.run(check, { doing: `${run}, on the base`, tree: base.measurement.tree })
        : now;
    const errors = newDiagnostics(now, before, base.edits.renames);
    if (before.outcome === 'passed') {
      const message = `${command} passed at the base, and now fails in a copy of the project. Mend it, or declare ${declarableAs} in \`test_changes\`.${listedDiagnostics(errors)}`;
      const fingerprint = digest(errors.map(({ text }) => text));
      return [{ ...blocker('build_broken', name, message, [declarableAs]), fingerprint }];
    }
    // A project that does not keep it passing has not asked for that.
    const added = errors.filter(({ file }) => file !== '');
    if (added.length > 0) {
      const message = `${command} already failed at the base, and has ${count(added.length, 'new problem')}.`;
      return [notice('build_broken', name, message + listedDiagnostics(added))];
    }
    if (now.outcome !== 'failed')
      return [notice('not_checked', name, `${command} gave no result in a copy. ${now.detail ?? ''}`.trim())];
  }
  return [];
}

/** Less those whose steps a check has run already. */
function buildsBeside(runs: ProbeContext['runs'], root: string): { name: string; run: string; declarableAs: string }[] {
  const done = runs.flatMap(({ check }) => expandedSteps(check.run, join(root, check.cwd)));
  const build = packageIn(root) && buildCommandIn(root, root);
  const steps = build ? expandedSteps(build, root) : [];
  const isNew = steps.some((step) => !done.some((other) => other.join(' ') === step.join(' ')));
  const builds = build !== undefined && !build.startsWith('make') && isNew;
  const isCompiled = [...done, ...(builds ? steps : [])].flat().some((word) => COMPILER.test(basename(word)));
  // With the system's own slashes, or cmd.exe would not find it.
  const tsc = join('node_modules', '.bin', 'tsc');
  const hasCompiler = hasAny(root, 'tsconfig.json') && hasAny(root, tsc);
  const flag = /"references"\s*:/.test(textIn(root, 'tsconfig.json')) ? '--build' : '--noEmit';
  const compiler = { name: 'compiler', run: `${tsc} ${flag}`, declarableAs: 'tsconfig.json' };
  return [
    ...(hasCompiler && !isCompiled ? [compiler] : []),
    ...(builds ? [{ name: 'build', run: build, declarableAs: 'package.json' }] : []),
  ];
}
