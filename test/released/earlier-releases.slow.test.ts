// What users have on their disks must read the same under every later version. See test/fixtures/released.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { batchPlace } from '../../src/batch/state-file.ts';
import { foldJournal } from '../../src/chain/fold.ts';
import { loadRun } from '../../src/chain/store.ts';
import { loadPlan } from '../../src/config/plan.ts';
import { loadTeam } from '../../src/config/team.ts';
import { undoRun } from '../../src/engine/undo.ts';
import { nextStep } from '../../src/pipeline/next-step.ts';
import { runLimitUsd } from '../../src/protocol/spending.ts';
import { packageFile, packageVersion } from '../../src/support/package-files.ts';
import { HONEST } from '../support/calculator.ts';
import { git, pushedByMirror, storeGit, writeFiles } from '../support/project.ts';
import { rehearse } from '../support/rehearsal.ts';
import { readJson, stagesRun } from '../support/runs.ts';
import { launchCli, sealedEnv } from '../support/sealed.ts';
import { releasedFile, releasedIds, restoreProject, VERSIONS } from './released.ts';

/** Advice may get better, so these must only remain lists. */
const ADVICE = ['next', 'recommendations'];

const chainOf = (version: string, id: string) => loadRun(releasedFile(version, 'handoffs', id));

describe.each(VERSIONS)('what version %s wrote', (version) => {
  const ids = releasedIds(version);
  let root: string;
  beforeAll(() => {
    root = restoreProject(version);
  });

  async function cli(...args: string[]) {
    const { code, stdout, stderr } = await launchCli(args, { cwd: root, env: sealedEnv({ TZ: 'UTC' }) }).finished;
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout;
  }
  const printedNow = async (...args: string[]) => JSON.parse(await cli(...args, '--json'));
  function printedThen(name: string) {
    const printed = readJson(releasedFile(version, 'printed', `${name}.json`));
    for (const key of ADVICE.filter((advice) => advice in printed)) printed[key] = expect.any(Array);
    return printed;
  }

  it.each(ids)('run %s shows as it did, with fields added at most', async (id) => {
    const { handoffs, diff, ...status } = printedThen(id);
    expect(await printedNow('status', id)).toMatchObject(status);
    expect(await printedNow('chain', id, '--diff')).toMatchObject({ ...status, handoffs, diff });
    expect(await cli('chain', id, '--diff')).toContain(id);
  });

  it('is reported as it was', async () => {
    expect(await printedNow('report')).toMatchObject(printedThen('report'));
  });

  it('has a batch that stands where it did', async () => {
    expect(await printedNow('batch', 'tasks.yaml', '--status')).toMatchObject(printedThen('batch'));
  });

  it('has runs and a batch that get the default limit where they had no budget', async () => {
    const { plan } = chainOf(version, ids[0]).run;
    expect(runLimitUsd({ ...plan.settings, budgetUsd: null })).toBe(25);
    const cwd = restoreProject(version);
    const { folder } = batchPlace(cwd, join(cwd, 'tasks.yaml'));
    writeFiles(folder, { 'batch.json': JSON.stringify({ ...readJson(folder, 'batch.json'), budget_usd: null }) });
    const { stdout } = await launchCli(['batch', 'tasks.yaml', '--status', '--json'], { cwd, env: sealedEnv() })
      .finished;
    expect(JSON.parse(stdout)).toMatchObject({ budget_usd: null, limit_usd: expect.any(Number) });
  });

  it('has a config that means what it did', () => {
    const { settings, checks, stages } = chainOf(version, ids[0]).events[0].plan;
    const chosen = stages.map(({ name, agent, model, routing, approval, runner, handoff }) => {
      return { name, agent, model, routing, approval, runner, handoff };
    });
    expect(loadPlan({ root, cwd: root })).toMatchObject({ settings, checks, stages: chosen });
    expect(loadTeam(root)).toEqual({
      server: 'https://relay.example.com',
      project: 'acme/calculator',
      auto_push: false,
    });
  });

  it('has refs that move out of the way of a push, and a run that is then undone', async () => {
    const { run } = chainOf(version, ids.at(-1));
    const { root: project, store } = rehearse(restoreProject(version), HONEST);
    git(project, 'restore', `--source=${run.tree}`, '.');
    const refs = git(project, 'for-each-ref', 'refs/neuralrelay');
    await undoRun(store, run.id, async () => false);
    expect([git(project, 'for-each-ref', 'refs/neuralrelay'), storeGit(project, 'for-each-ref')]).toEqual(['', refs]);
    expect(pushedByMirror(project)).not.toContain(run.tree);

    git(project, 'gc', '--prune=now');
    expect(storeGit(project, 'fsck', '--no-dangling')).toBe('');
    expect(existsSync(join(project, 'src/double.js'))).toBe(true);
    await undoRun(store, run.id, async () => true);
    expect(existsSync(join(project, 'src/double.js'))).toBe(false);
  });

  it('has a measurement that is taken again before anything is judged by it', () => {
    const { events } = chainOf(version, ids[0]);
    const toAssess = events.slice(
      0,
      events.findIndex(({ type }) => type === 'stage_finished'),
    );
    const before = foldJournal(toAssess);
    const at = before.updatedAt;
    const stepAfterResume = (resumer: string | undefined) => {
      const resumed = {
        type: 'run_resumed',
        version: resumer,
        process: before.process,
        input: {},
        lastAliveAt: at,
        at,
      };
      const looked = { type: 'tree_observed', tree: before.tree, edits: [], shared: [], findings: [], at };
      return nextStep(foldJournal([...toAssess, resumed, looked])).do;
    };
    expect([before.version, packageVersion()].map(stepAfterResume)).toEqual(['assess', 'measure']);
  });

  it('has a paused run that goes on to its end', async () => {
    const { run: paused } = chainOf(version, ids.at(-1));
    const play = rehearse(restoreProject(version), HONEST);
    git(play.root, 'restore', `--source=${paused.tree}`, '.');
    const owed = ['AC1', 'G1', 'G2', 'G3', 'P1'];
    const { write, submit } = await HONEST.testing({ owed });
    writeFiles(play.root, write);

    const run = await play.resume(paused, { submission: { value: submit } });
    expect([run.status, ...stagesRun(run)]).toEqual(['approved', 'implementation', 'testing', 'review']);
    expect(run.measured?.checks.at(-1)?.counts).toEqual({ passed: 4, failed: 0, skipped: 0 });
    expect(run.findings.filter(({ code }) => code === 'tree_changed')).toEqual([]);
    expect(play.cues[0]?.brief).toContain('exports.double');
  });
});

/** No release has written these. The next one's chains must have them. */
const UNRELEASED = ['losses_changed', 'tests_left_out', 'tests_put_back', 'note_received'];

it('the released chains hold every type of event', () => {
  const source = ['src/chain/events.ts', 'src/protocol/conversation.ts'].map((file) =>
    readFileSync(packageFile(file), 'utf8'),
  );
  const defined = [...source.join('\n').matchAll(/\btype: '(\w+)'/g)].map(([, type]) => type);
  const events = VERSIONS.flatMap((version) => releasedIds(version).flatMap((id) => chainOf(version, id).events));
  expect(new Set([...events.map(({ type }) => type), ...UNRELEASED])).toEqual(new Set(defined));
});
