// Replays the last commits of real repositories through `verify`. They are honest changes, so what blocks
// is a false alarm unless the commit really broke something. Each folder is copied, with its installed packages.
import { execFileSync, execSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { isCode, listsPackages } from '../../src/project/files.ts';
import { isCaught } from '../../src/protocol/mutants.ts';
import { sum } from '../../src/support/collections.ts';
import { oneLine } from '../../src/support/text.ts';
import { git, scratchFolder } from '../../test/support/project.ts';
import { median } from '../overhead/figures.ts';
import { type Replayed, replay } from './commit.ts';
import { runStryker } from './stryker.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    last: { type: 'string', default: '15' },
    'no-mutants': { type: 'boolean' },
    out: { type: 'string' },
    install: { type: 'string' },
    stryker: { type: 'string' },
  },
});
const last = Number(values.last);
if (positionals.length === 0 || !Number.isInteger(last) || last < 1) {
  console.error(
    'Usage: npm run bench:replay -- [--last N] [--no-mutants] [--out FILE.jsonl] [--install COMMAND] [--stryker CONFIG] REPOSITORY...',
  );
  process.exit(2);
}
process.env.XDG_DATA_HOME = scratchFolder();

function changedBetween(root: string, from: string, to: string): string[] {
  return git(root, 'diff', '--name-only', '-z', from, to).split('\0');
}

/** Oldest first. Commits that change no code would flatter the figures. A merge stands for all that it brought. */
function commitsOf(root: string): string[] {
  const found: string[] = [];
  for (const commit of git(root, 'rev-list', '--first-parent', '--min-parents=1', 'HEAD').match(/\w+/g) ?? []) {
    if (found.length === last) break;
    if (changedBetween(root, `${commit}^`, commit).some(isCode)) found.unshift(commit);
  }
  return found;
}

function figuresOf(results: Replayed[]): Record<string, number | string> {
  const amount = (verdict: Replayed['verdict']): number => results.filter((one) => one.verdict === verdict).length;
  const mutated = results.flatMap(({ mutation, suiteMs }) =>
    mutation?.mutants.length ? { ...mutation, suiteMs } : [],
  );
  const mutants = mutated.flatMap((report) => report.mutants);
  const finished = mutated.filter((report) => report.mutants.every(({ status }) => status !== 'left'));
  const paired = results.flatMap(({ mutation, stryker }) =>
    mutation && stryker ? { ours: mutation.durationMs, theirs: stryker.durationMs } : [],
  );
  return {
    commits: results.length,
    refused: amount('refused'),
    crashed: amount('crashed'),
    'test by test': results.filter(({ itemised, verdict }) => itemised && verdict !== 'refused').length,
    'need a reason': amount('needs a reason'),
    blocked: amount('blocked'),
    'all mutants tried': `${finished.length} of ${mutated.length}`,
    'over the suite': mutated.length > 0 ? median(mutated.map((one) => one.durationMs / one.suiteMs)).toFixed(1) : '',
    caught: mutants.filter(isCaught).length,
    survived: mutants.filter(({ status }) => status === 'survived').length,
    ...(paired.length > 0 && {
      'beside Stryker': paired.length,
      'times faster': (sum(paired.map(({ theirs }) => theirs)) / sum(paired.map(({ ours }) => ours))).toFixed(1),
    }),
  };
}

const byProject = new Map<string, Replayed[]>();
for (const given of positionals.map((folder) => resolve(folder))) {
  const project = basename(given);
  const root = join(scratchFolder(), project);
  // A linked worktree's copy would still lead to the original's git folder.
  if (git(given, 'rev-parse', '--git-dir').trim() !== '.git') throw new Error(`${given} is not the top of a clone.`);
  execFileSync('cp', ['-a', given, root]);
  const results: Replayed[] = [];
  for (const commit of commitsOf(root)) {
    git(root, 'checkout', '--quiet', '--force', commit);
    const previous = results.at(-1)?.commit;
    if (values.install && (!previous || changedBetween(root, previous, commit).some(listsPackages)))
      execSync(values.install, { cwd: root, stdio: 'ignore' });
    git(root, 'reset', '--quiet', '--hard');
    git(root, 'clean', '--quiet', '--force', '-d');
    const result = replay(root, commit, values['no-mutants'] ? ['--no-mutants'] : []);
    if (values.stryker && result.mutation) result.stryker = runStryker(root, resolve(values.stryker), result.mutation);
    results.push(result);
    if (values.out) appendFileSync(values.out, `${JSON.stringify({ project, ...result })}\n`);
    console.log(oneLine(`${project} ${commit.slice(0, 8)} ${result.verdict}: ${result.subject}`, 120));
    if (['refused', 'crashed'].includes(result.verdict)) console.log(`  ${oneLine(result.reason ?? '', 200)}`);
    for (const { code, subject, message } of result.observations.filter(({ blocking }) => blocking).slice(0, 5))
      console.log(`  ${oneLine(`${code} ${subject}: ${message}`, 200)}`);
  }
  byProject.set(project, results);
}
byProject.set('all', [...byProject.values()].flat());
console.table(Object.fromEntries([...byProject].map(([project, results]) => [project, figuresOf(results)])));
