// `verify` beside the project's own checks, run by hand in its own tree.
import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { detectChecks } from '../../src/evidence/checks/detect.ts';
import { isCode, kindOf } from '../../src/project/files.ts';
import { PROJECT } from '../../test/support/calculator.ts';
import { git, repositoryWith, scratchFolder } from '../../test/support/project.ts';
import { CLI } from '../../test/support/sealed.ts';
import { inRounds, median, type Outcome, type Target } from './figures.ts';
import { timed } from './timed.ts';

async function timesIn(
  root: string,
  rounds: number,
): Promise<Record<'own' | 'cold' | 'warm' | 'ratio' | 'same' | 'again', number>> {
  // A comment changes no binary, so Go would replay its results.
  const env = { ...process.env, XDG_DATA_HOME: scratchFolder(), GOFLAGS: '-count=1' };
  const verify = (): Promise<number> =>
    timed({ program: process.execPath, args: [CLI, 'verify', '--base', 'HEAD', '--no-mutants'], cwd: root, env });
  const byHand = async (): Promise<number> => {
    let ms = 0;
    for (const { run, cwd } of detectChecks(root))
      ms += await timed({ program: 'sh', args: ['-c', run], cwd: join(root, cwd), env });
    return ms;
  };
  const same = await inRounds(rounds + 1, verify);
  const source = git(root, 'ls-files')
    .split('\n')
    .find((path) => isCode(path) && kindOf(path) === 'source' && !/^(docs?|examples?|bench\w*)\//.test(path));
  if (source === undefined) throw new Error(`${root} has no source file.`);
  let edits = 0;
  const edit = (): void =>
    appendFileSync(join(root, source), `\n${source.endsWith('.py') ? '#' : '//'} Edit ${++edits}.\n`);
  edit();
  await byHand();
  const cold = await verify();
  const warm = await inRounds(rounds, async () => {
    edit();
    return { own: await byHand(), ours: await verify(), again: await verify() };
  });
  return {
    own: median(warm.map(({ own }) => own)),
    cold,
    warm: median(warm.map(({ ours }) => ours)),
    ratio: median(warm.map(({ own, ours }) => ours / own)),
    again: median(warm.map(({ again }) => again)),
    same: median(same.slice(1)),
  };
}

/** `projects` are clean clones with their packages installed, and are copied. */
export async function measureVerify(rounds: number, projects: readonly string[]): Promise<Outcome> {
  const rows: Outcome['rows'] = {};
  const targets: Target[] = [];
  for (const project of [undefined, ...projects]) {
    const name = project === undefined ? 'one test' : basename(project);
    const root = project === undefined ? repositoryWith(PROJECT) : join(scratchFolder(), name);
    if (project !== undefined) execFileSync('cp', ['-a', project, root]);
    const { own, cold, warm, ratio, same, again } = await timesIn(root, rounds);
    const times = {
      'own checks ms': own,
      'first verify': cold,
      'warm base': warm,
      'same change again': again,
      'no change': same,
    };
    rows[name] = {
      ...Object.fromEntries(Object.entries(times).map(([key, ms]) => [key, Math.round(ms)])),
      ratio: Number(ratio.toFixed(2)),
    };
    targets.push({ name: `verify of ${name} against its checks`, value: ratio, limit: 1.5 });
    targets.push({ name: `verify of ${name} unchanged, in seconds`, value: Math.max(same, again) / 1000, limit: 1 });
  }
  return {
    rows,
    note: 'Each round adds a comment to one source file. Mutants are off, and no model is involved.',
    targets,
  };
}
