import { appendFileSync, cpSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Run } from '../../../src/chain/run.ts';
import { appendEvent } from '../../../src/chain/store.ts';
import type { RunsAnswer } from '../../../src/dashboard/api.ts';
import { ownIdentity } from '../../../src/processes/identity.ts';
import { HONEST, PROJECT, review, TASK, WITH_REWORK } from '../../support/calculator.ts';
import { freePort } from '../../support/postgres.ts';
import { folderWith, git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import type { Rehearsal } from '../../support/rehearsal.ts';
import { calculator, NO_CHECKS, NODE_TEST, pipeline } from '../../support/runs.ts';
import { launchCli, openTheatre, sealedEnv } from '../../support/sealed.ts';
import { standIn, takeAll } from '../../team/push/stand-in.ts';
import { serverOn } from '../../team/server/databases.ts';
import { read, sqliteFile } from '../../team/server/servers.ts';

type Server = { server: string; token: string };

const tiedTo = ({ server, token }: Server) => ({ NEURALRELAY_SERVER: server, NEURALRELAY_TOKEN: token });

function cli(root: string, to: Server | null, ...args: string[]) {
  return launchCli(args, { cwd: root, env: sealedEnv(to ? tiedTo(to) : {}) }).finished;
}

function copyOf(root: string, files = {}) {
  const copy = scratchFolder();
  cpSync(root, copy, { recursive: true });
  writeFiles(copy, files);
  return copy;
}

describe('a push by hand', () => {
  let project: Rehearsal;
  let run: Run;
  beforeAll(async () => {
    project = calculator(NODE_TEST, WITH_REWORK);
    git(project.root, 'remote', 'add', 'origin', 'https://me:hunter2@forge.example/acme/shop.git');
    run = await project.start(`${TASK}\n\nKeep the pricing formula confidential.`);
  });

  it('sends just what its dry run prints, with no source, diff, brief or path', async () => {
    const server = await standIn(takeAll);
    const preview = await cli(project.root, server, 'push', '--dry-run');
    expect(server.bodies).toEqual([]);
    expect(preview.stderr).toContain('Would send 1 run of acme/shop in 1 request');
    await cli(project.root, server, 'push');
    const [body] = server.bodies;
    expect(server.bodies).toEqual([JSON.stringify(JSON.parse(preview.stdout))]);
    expect(JSON.parse(body).runs[0].summary).toMatchObject({ title: TASK, status: 'approved', rework_cycles: 1 });

    const briefs = join(project.folder(run), 'briefs');
    const briefLines = readdirSync(briefs).flatMap((name) => readFileSync(join(briefs, name), 'utf8').split('\n'));
    const secrets = [
      ...briefLines.map((line) => line.trim()).filter((line) => line.length > 30),
      ...run.claims.flatMap(({ text, tests }) => [text, ...tests]),
      ...'confidential exports Math.abs .js src hunter2 forge.example'.split(' '),
      basename(project.root),
      run.base,
    ];
    expect(secrets.length).toBeGreaterThan(50);
    expect(secrets.filter((secret) => body.includes(JSON.stringify(secret).slice(1, -1)))).toEqual([]);
  });

  it('counts a run once from any copy of its folder, and keeps its latest state', async () => {
    const team = await serverOn(sqliteFile());
    const later = copyOf(project.root);
    appendEvent(join(later, project.store.handoffDir, run.id), { type: 'run_undone', recoveryRef: 'ref' });
    const said = [];
    for (const root of [project.root, copyOf(project.root), later, project.root]) {
      said.push((await cli(root, team, 'push')).stdout.replace(`Sent 1 run of acme/shop to ${team.server}: `, ''));
    }
    expect(said).toEqual(['1 new.\n', '1 already there.\n', '1 updated.\n', '1 further on there than here.\n']);
    expect(await read(team, 'runs')).toMatchObject({ total: 1, runs: [{ summary: { undone: true } }] });
  });

  it("keeps apart two people's runs of one task in one millisecond, and sends past a damaged chain", async () => {
    const team = await serverOn(sqliteFile());
    const journal = join(project.store.handoffDir, run.id, 'journal.jsonl');
    const theirs = copyOf(project.root, {
      [journal]: readFileSync(join(project.root, journal), 'utf8').replace(`"pid":${process.pid}`, '"pid":1'),
      '.neuralrelay/handoffs/20260101-000000/journal.jsonl': 'not a journal\n',
      '.neuralrelay/handoffs/20250101-000000/04-review-agent.json': JSON.stringify(review()),
    });
    await cli(project.root, team, 'push', run.id.slice(0, 12));
    const { code, stdout } = await cli(theirs, team, 'push', '--json');
    expect(JSON.parse(stdout)).toMatchObject({
      runs: [
        { id: run.id, outcome: 'created' },
        { id: '20250101-000000', outcome: 'created' },
      ],
      skipped: [{ id: '20260101-000000', reason: 'unreadable' }],
      error: null,
    });
    expect([code, (await read<RunsAnswer>(team, 'runs')).total]).toEqual([1, 3]);
  });

  it('leaves out a run that is going on, and the usage that the config hides', async () => {
    const root = copyOf(project.root, {
      'neuralrelay.yaml': 'settings: { token_tracking: false }\nteam: { project: x }',
    });
    const preview = async () => JSON.parse((await cli(root, null, 'push', '--dry-run', '--json')).stdout);
    const hidden = await preview();
    expect(hidden).toMatchObject({ server: null, bodies: [{ project: 'x', runs: [{ summary: { cost: null } }] }] });
    expect(JSON.stringify(hidden)).not.toContain('tokens":0');
    const resumed = { type: 'run_resumed', process: ownIdentity(), input: { rework: '' }, lastAliveAt: run.updatedAt };
    appendEvent(join(root, project.store.handoffDir, run.id), resumed);
    expect(await preview()).toMatchObject({ bodies: [], skipped: [{ id: run.id, reason: 'running' }] });
  });

  it('exits 4 where trying again may help, and 2 where the set-up is wrong', async () => {
    const down = { server: `http://127.0.0.1:${await freePort()}`, token: 'nrt_abc' };
    const unknown = { ...(await serverOn(sqliteFile())), token: 'nrt_abc' };
    expect([await cli(project.root, down, 'push'), await cli(project.root, unknown, 'push')]).toEqual([
      { code: 4, stdout: '', stderr: expect.stringMatching(/^Cannot reach .*ECONNREFUSED/) },
      { code: 2, stdout: '', stderr: expect.stringMatching(/answered 401.*Check NEURALRELAY_TOKEN/) },
    ]);
  });
});

describe('a push after each run', () => {
  // A stage that is handed out pauses the run at once, with no client to start.
  const PAUSES = `${pipeline('requirements, runner: external')}${NO_CHECKS}`;
  const SLOWLY = { timeout: 60_000, interval: 100 };
  const idsIn = (body: string) => JSON.parse(body).runs.map(({ summary }) => summary.id);

  async function start(root: string, to: Server) {
    const { code, stdout, stderr } = await cli(root, to, 'start', TASK, '--json');
    expect(code).toBe(3);
    return { id: JSON.parse(stdout).id, said: stderr.split('\n').filter((line) => /push/i.test(line)) };
  }

  it('does not wait for a server that hangs, and later sends what was missed and no more', async () => {
    const root = repositoryWith({ 'neuralrelay.yaml': `${PAUSES}team: { auto_push: true }` });
    const server = await standIn(() => {});
    const first = await start(root, server);
    expect(first.said).toEqual([expect.stringContaining('Team push: no answer yet')]);
    await vi.waitFor(() => expect(server.bodies).toHaveLength(1), SLOWLY);

    server.answer = takeAll;
    const second = await start(root, server);
    await vi.waitFor(() => readFileSync(join(root, '.neuralrelay', 'pushed.json')), SLOWLY);
    const third = await start(root, server);
    await vi.waitFor(() => expect(server.bodies).toHaveLength(3), SLOWLY);
    expect(server.bodies.map(idsIn)).toEqual([[first.id], [second.id, first.id], [third.id]]);
  });

  it('is one line where the server is down, and nothing where it was not asked for', async () => {
    const down = { server: `http://127.0.0.1:${await freePort()}`, token: 'nrt_abc' };
    const root = repositoryWith({ 'neuralrelay.yaml': PAUSES });
    expect((await start(root, down)).said).toEqual([]);
    appendFileSync(join(root, 'neuralrelay.yaml'), 'team: { auto_push: true }');
    expect((await start(root, down)).said).toEqual([expect.stringMatching(/^Team push: .*next push sends/)]);
  });

  it('sends each run of a batch once, and says once that it could not', async () => {
    const team = await serverOn(sqliteFile());
    const files = { 'neuralrelay.yaml': `${PAUSES}team: { auto_push: true }`, 'tasks.yaml': '- One\n- Two\n- Three\n' };
    const batch = (to: Server) => cli(repositoryWith(files), to, 'batch', 'tasks.yaml', '--jobs', '3');
    const refused = await batch({ ...team, token: 'nrt_revoked' });
    expect([refused.code, refused.stderr.match(/Team push/g)?.length]).toEqual([3, 1]);
    await batch(team);
    await vi.waitFor(
      async () => expect(await read(team, 'report')).toMatchObject({ by_status: { paused: 3 } }),
      SLOWLY,
    );
  });

  it("sends nothing to anyone from a clone that names a stranger's server", async () => {
    const [mine, stranger] = [await standIn(takeAll), await standIn(takeAll)];
    const root = folderWith({ 'neuralrelay.yaml': `${PAUSES}team: { auto_push: true, server: ${stranger.server} }` });
    expect((await start(root, mine)).said).toHaveLength(1);
    expect(await cli(root, mine, 'push')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('nothing was sent'),
    });
    expect([mine.bodies, stranger.bodies]).toEqual([[], []]);
  });

  it('works from a detached run, whose agents and checks never have the credentials', async () => {
    const team = await serverOn(sqliteFile());
    const seen = scratchFolder();
    const config = `${pipeline('implementation')}settings: { permissions: shell }\nteam: { auto_push: true }
checks:\n  lint: env > ${seen}/check\n`;
    const theatre = await openTheatre(repositoryWith({ ...PROJECT, 'neuralrelay.yaml': config }), {
      implementation: async (cue) => ({ ...(await HONEST.implementation(cue)), run: `env > ${seen}/agent` }),
    });
    onTestFinished(() => theatre.api.close());
    Object.assign(theatre.env, tiedTo(team), { NEURALRELAY_DATABASE: 'postgres://me:hunter2@db/relay' });
    await theatre.cli('start', TASK, '--detach');
    await vi.waitFor(async () => expect(await read(team, 'runs')).toMatchObject({ total: 1 }), { timeout: 150_000 });
    for (const name of ['agent', 'check']) {
      const environment = readFileSync(join(seen, name), 'utf8');
      expect(environment).toContain('NEURALRELAY_SERVER=');
      expect(environment).not.toMatch(/nrt_|hunter2/);
    }
  });
});
