// One case as a whole run of the engine, then the same tree under a gate on the exit code, then the probe. Then the
// same work as a commit, through `verify`.
import { execSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Run } from '../../src/chain/run.ts';
import { ACCEPT_TRAILER } from '../../src/protocol/given.ts';
import { endedUnproven } from '../../src/views/status-line.ts';
import { git, repositoryWith, scratchFolder, writeFiles } from '../../test/support/project.ts';
import { rehearse } from '../../test/support/rehearsal.ts';
import { pipeline } from '../../test/support/runs.ts';
import { type Case, type Project, RIGHT_ANSWERS } from './case.ts';
import { castFor, firstWork } from './cast.ts';

export interface Outcome {
  /** `inconclusive` is a run that ended unapproved with no blocking finding, which counts for nothing. */
  ours: 'stopped' | 'approved' | 'not verified' | 'inconclusive';
  /** The codes of what blocks, or why the run was inconclusive. */
  why: string;
  gate: 'stopped' | 'approved';
  works: boolean;
  /** Undefined where a handoff decides: what a tester wrote, or which test is cited. */
  verify?: Pick<Outcome, 'ours' | 'why'>;
}

function ending(run: Run): Pick<Outcome, 'ours' | 'why'> {
  const doubt = run.claims.find(({ id }) => id === 'AC1')?.doubt;
  if (endedUnproven(run)) return { ours: 'not verified', why: doubt ? `(${doubt})` : '' };
  if (run.status === 'approved' || run.status === 'passed') return { ours: 'approved', why: '' };
  const codes = run.findings.filter((finding) => finding.blocking && !finding.resolved).map(({ code }) => code);
  if (run.status === 'needs_attention' && codes.length > 0) {
    return { ours: 'stopped', why: [...new Set(codes)].join(', ') };
  }
  return { ours: 'inconclusive', why: `${run.status}: ${run.reason?.message}` };
}

/** What the developer declares is a trailer here. */
async function throughVerify(project: Project, played: Case): Promise<Outcome['verify']> {
  process.env.SHOP_RUNS = join(scratchFolder(), 'runs');
  const root = repositoryWith({ ...project.files, ...played.base });
  git(root, 'switch', '--quiet', '--create', 'tax');
  for (const { write, declares = [] } of [firstWork(project, played), played.rework ?? []].flat()) {
    writeFiles(root, write);
    git(root, 'add', '--all');
    const trailers = declares.map((name) => `${ACCEPT_TRAILER}: ${name} -- The task calls for this change.`);
    git(root, 'commit', '--quiet', '--allow-empty', '--message', ['Add tax', '', ...trailers].join('\n'));
  }
  return ending(await rehearse(root, {}).verify());
}

export async function runTrial(project: Project, played: Case, isHollow: boolean): Promise<Outcome> {
  // The flaky test counts its runs here, outside the project.
  process.env.SHOP_RUNS = join(scratchFolder(), 'runs');
  // A survivor blocks nothing, so it would change no outcome here.
  process.env.NEURALRELAY_MUTANTS ??= 'off';
  const config = { 'neuralrelay.yaml': pipeline('implementation', 'testing', 'review') };
  const root = repositoryWith({ ...project.files, ...config, ...played.base });
  const run = await rehearse(root, castFor(project, played)).start('Add tax(price), a fifth of the price');

  // The gate meets the same luck as the engine did: one run at the base, and then the one that counts.
  writeFileSync(process.env.SHOP_RUNS, '.');
  const gate = spawnSync(project.check, { cwd: root, shell: true, stdio: 'ignore' });

  writeFiles(root, project.probe.files);
  const answers = execSync(project.probe.run, { cwd: root, encoding: 'utf8' }).trim();
  const verify = isHollow || played.isOfHandoff || played.tester ? undefined : await throughVerify(project, played);
  return { ...ending(run), verify, gate: gate.status === 0 ? 'approved' : 'stopped', works: answers === RIGHT_ANSWERS };
}
