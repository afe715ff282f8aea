import { existsSync, readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import type { ProjectsAnswer, RunsAnswer } from '../../../src/dashboard/api.ts';
import { postBatch } from '../../../src/team/push/request.ts';
import { removeProject, removeRun } from '../../../src/team/server/remove.ts';
import { scratchFolder } from '../../support/project.ts';
import { launchCli, sealedEnv } from '../../support/sealed.ts';
import { aStage, aSummary, reportOn } from '../../support/summaries.ts';
import { onEachDatabase, serverOn } from './databases.ts';
import { fullToken, launchServer, pushed, read, sqliteFile } from './servers.ts';

const [secret, kept, other] = ['Rotate hunter2', 'Kept', 'Other'].map((title) =>
  pushed(aSummary({ title, stages: [aStage()] }), { who: title }),
);

async function fill(team: { server: string; token: string }) {
  const results = [
    ...(await postBatch(team, { project: 'acme/shop', runs: [secret, kept] })),
    ...(await postBatch(team, { project: 'acme/billing', runs: [other] })),
  ];
  return results.map(({ outcome }) => outcome);
}

onEachDatabase((newDatabase) => {
  it('takes a run out of every figure, and no later push brings it back', async () => {
    const team = await serverOn(await newDatabase());
    await fill(team);
    await expect(removeRun(team.database, 'acme/billing', secret.key)).rejects.toThrow('has no run with the key');
    expect(await removeRun(team.database, 'acme/shop', secret.key)).toEqual({ project: 'acme/shop', removed: 1 });
    expect(await fill(team)).toEqual(['removed', 'unchanged', 'unchanged']);
    const later = await postBatch(team, { project: 'renamed', runs: [{ ...secret, revision: 9 }] });
    expect(later).toMatchObject([{ outcome: 'removed' }]);
    expect(await read(team, 'report')).toEqual(reportOn([kept.summary, other.summary]));
    expect(await read(team, 'runs?q=hunter2')).toEqual({ runs: [], total: 0 });
  });

  it('removes a project by its id, and leaves the others', async () => {
    const team = await serverOn(await newDatabase());
    await fill(team);
    const [{ project }] = (await read<RunsAnswer>(team, 'runs?q=kept')).runs;
    expect(await removeProject(team.database, project.id)).toEqual({ project: 'acme/shop', removed: 2 });
    expect(await fill(team)).toEqual(['removed', 'removed', 'unchanged']);
    expect((await read<ProjectsAnswer>(team, 'projects')).projects).toMatchObject([{ name: 'acme/billing' }]);
    await expect(removeProject(team.database, 'acme/shop')).rejects.toThrow('It has acme/billing.');
  });
});

it("leaves no trace of a title in a running server's files", async () => {
  const file = sqliteFile();
  const token = await fullToken(file);
  const { url, child } = await launchServer(file);
  onTestFinished(() => void child.kill());
  const remove = (...args: string[]) =>
    launchCli(['serve', 'remove', ...args, '--database', file], { cwd: scratchFolder(), env: sealedEnv() }).finished;
  const traces = () =>
    [file, `${file}-wal`].filter((path) => existsSync(path) && readFileSync(path).includes('hunter2'));
  await fill({ server: url, token });

  expect(await remove('acme/shop')).toMatchObject({ code: 2, stderr: expect.stringContaining('--all-runs') });
  expect(await remove('acme/shop', secret.key, '--all-runs')).toMatchObject({ code: 2 });
  expect(traces()).not.toEqual([]);
  expect(JSON.parse((await remove('acme/shop', secret.key, '--json')).stdout)).toMatchObject({ removed: 1 });
  expect(traces()).toEqual([]);
  expect(await read({ server: url, token }, 'runs')).toMatchObject({ total: 2 });
});
