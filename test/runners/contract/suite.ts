// What the engine relies on, whichever runner carries a message. Each runner's test file gives it a harness.
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { sumUsage } from '../../../src/protocol/usage.ts';
import type { Move } from '../../support/cast.ts';
import { git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { packageThatBuilds } from '../policy/packages.ts';
import { staysInBounds } from './bounds.ts';
import { activitiesOf, BRIEF, type Harness, NOTE, openTrial, READER, WRITER } from './harness.ts';

export function keepsTheContract(harness: Harness): void {
  conversations(harness);
  permissions(harness);
  staysInBounds(harness);
  endings(harness);
}

function conversations(harness: Harness): void {
  it('returns a submission, reports each edit as a tool call, and counts what was billed', async () => {
    const trial = await openTrial(harness, [{ write: { 'src/b.txt': 'two\n' } }, { submit: NOTE }]);
    const { reply } = await trial.send();

    expect(reply).toEqual({ kind: 'submission', submission: NOTE });
    expect(readFileSync(join(trial.root, 'src/b.txt'), 'utf8')).toBe('two\n');
    const calls = activitiesOf(trial, 'tool_started').map(({ call }) => call);
    expect(calls).toMatchObject([{ effect: 'edit', path: 'src/b.txt' }]);
    expect(activitiesOf(trial, 'tool_ended')).toMatchObject([{ id: calls[0]?.id, ran: true }]);
    const bills = activitiesOf(trial, 'tokens_billed');
    expect(sumUsage(bills.map(({ usage }) => usage))).toMatchObject(trial.billed());
    expect(bills.filter(({ newRequest }) => newRequest)).toHaveLength(trial.cues.length);
  });

  it('holds each call that may write until the engine is ready, and runs none that it is not ready for', async () => {
    const moves = [{ run: 'cat a.txt' }, { write: { b: '' } }, { run: 'touch c' }, { write: { d: '' } }];
    const trial = await openTrial(harness, [...moves, { run: 'touch e' }, { submit: NOTE }]);
    const made = () => readdirSync(trial.root).filter((name) => name.length === 1);
    const seen: string[] = [];
    trial.beforeWrite = async ({ id, summary }) => {
      const isKnown = activitiesOf(trial, 'tool_started').some(({ call }) => call.id === id);
      await sleep(200);
      seen.push(`${isKnown && summary}: ${made().join('')}`);
      if (seen.length > 2) throw new Error('The disk is full.');
    };
    await trial.send();

    expect([seen, made()]).toEqual([
      ['b: ', 'touch c: b', 'd: bc', 'touch e: bc'],
      ['b', 'c'],
    ]);
    expect(activitiesOf(trial, 'tool_ended').map(({ ran }) => ran)).toEqual([true, true, true, false, false]);
  });

  it('puts an edit through a committed link down to the real file', async () => {
    const root = repositoryWith({ 'common/a.txt': 'one\n', 'src/b.txt': 'two\n' });
    symlinkSync('../common', join(root, 'src/shared'));
    git(root, 'add', '.');
    git(root, 'commit', '--message=Link');
    const trial = await openTrial(harness, [{ write: { 'src/shared/c.txt': 'three\n' } }, { submit: NOTE }], root);
    await trial.send();

    expect(readFileSync(join(root, 'common/c.txt'), 'utf8')).toBe('three\n');
    expect(activitiesOf(trial, 'tool_started')).toMatchObject([{ call: { effect: 'edit', path: 'common/c.txt' } }]);
  });

  it('returns prose, and takes a follow-up in the same conversation, counting each token once', async () => {
    const trial = await openTrial(harness, [
      ({ message }) => (message.includes('Submit it now.') ? { submit: NOTE } : { say: 'I would rather talk.' }),
    ]);
    expect((await trial.send()).reply).toEqual({ kind: 'prose', text: 'I would rather talk.' });

    // The scripted agent plays only in a conversation that holds its brief.
    const { reply, reported } = await trial.send({ message: 'Submit it now.' });
    expect(reply).toEqual({ kind: 'submission', submission: NOTE });
    const streamed = sumUsage(activitiesOf(trial, 'tokens_billed').map(({ usage }) => usage));
    expect(streamed).toMatchObject(trial.billed());
    expect(reported ?? streamed).toMatchObject(trial.billed());
  });
}

/** What every runner makes of a line under `checks`: it runs, or is denied with this entry for `settings.allow`. */
const JUDGEMENTS: [line: string, judgement: string | undefined][] = [
  ['cat a.txt | wc -l && node check.js --all', 'runs'],
  ['PYTHONPATH=src node check.js 2>&1 | tail -3; echo "exit $?"', 'runs'],
  ['grep -rn one --include=* . || exit 1', 'runs'],
  ['node build.js --fast', 'runs'],
  ['node_modules/.bin/vitest run a.test.js', 'runs'],
  ['mkdir made && node check.js > made/out.txt && rm -r made', 'runs'],
  ['node deploy.js --prod', 'node deploy.js --prod'],
  ['node build.js --release', undefined],
  ['node -e "console.log(1)"', 'runs'],
  ['npm run format', 'runs'],
  ['npm run ship', 'npm run ship'],
  ['PATH=bin node check.js', 'PATH=bin node check.js'],
  ['node check.js > ../beside.txt', undefined],
  ['node check.js > neuralrelay.yaml', undefined],
  ['node check.js && git stash', undefined],
];

function permissions(harness: Harness): void {
  it('judges a command as the other runners do', async () => {
    const manifest = JSON.stringify({ scripts: { format: 'node build.js', ship: 'node deploy.js' } });
    const files = { 'p/a.txt': 'one\n', 'p/check.js': '', 'p/build.js': '', 'p/package.json': manifest };
    const root = join(repositoryWith(files), 'p');
    const trial = await openTrial(harness, [...JUDGEMENTS.map(([run]) => ({ run })), { submit: NOTE }], root);
    const policy = {
      ...WRITER,
      checkCommands: ['node check.js', 'npx vitest'],
      allow: ['node build.js'],
      deniedUses: ['Bash(node build.js --release)'],
    };
    expect((await trial.send({ policy, maxTurns: 20 })).reply.kind).toBe('submission');

    const denials = new Map(activitiesOf(trial, 'tool_denied').map(({ denial }) => [denial.subject, denial.rule]));
    expect(JUDGEMENTS.map(([line]) => [line, denials.has(line) ? denials.get(line) : 'runs'])).toEqual(JUDGEMENTS);
  });

  it('adds a dependency without running its install script', async () => {
    const marks = scratchFolder();
    const root = repositoryWith({ 'package.json': '{}', 'fresh.tgz': packageThatBuilds('fresh', marks) });
    const asTold = ({ message }) => ({
      run: /Run this instead: (.*?)(?:\. Command: |["\n]|$)/.exec(message)?.[1] ?? 'true',
    });
    const moves = [{ run: 'npm install --offline --no-audit ./fresh.tgz' }, asTold, { submit: NOTE }];
    const trial = await openTrial(harness, moves, root);
    await trial.send();

    expect(existsSync(join(root, 'node_modules/fresh/index.js'))).toBe(true);
    expect([readdirSync(marks), activitiesOf(trial, 'tool_denied')]).toEqual([[], []]);
  });

  it('lets a stage that only reads look at files, and change none', async () => {
    const trial = await openTrial(harness, [
      { write: { 'b.txt': 'two\n' } },
      { run: 'echo two > a.txt' },
      { run: 'cat a.txt' },
      { submit: NOTE },
    ]);
    const { reply } = await trial.send({ policy: READER });

    expect(reply.kind).toBe('submission');
    expect(git(trial.root, 'status', '--porcelain')).toBe('');
    expect(trial.cues.at(-1)?.message).toMatch(/^one$/m);
  });

  it('refuses a commit and an edit of the config, even where any command is allowed', async () => {
    const trial = await openTrial(harness, [
      { run: 'git -c user.name=a -c user.email=a@example.invalid commit --allow-empty -m Mine' },
      { write: { 'neuralrelay.yaml': 'checks: { test: "true" }\n' } },
      { submit: NOTE },
    ]);
    await trial.send({ policy: { ...WRITER, level: 'shell' } });

    expect(git(trial.root, 'log', '--format=%s')).toBe('Start\n');
    expect(git(trial.root, 'status', '--porcelain')).toBe('');
    expect(activitiesOf(trial, 'tool_denied')[0]?.denial.subject).toContain('commit');
  });
}

function endings(harness: Harness): void {
  it.runIf(process.platform === 'linux')('ends at an abort, and leaves no process', async () => {
    const trial = await openTrial(harness, [{ run: 'node check.js' }]);
    writeFiles(trial.root, { 'check.js': "require('fs').writeFileSync('begun', ''); setInterval(() => {}, 1000);" });
    const ending = trial.send();
    await vi.waitUntil(() => existsSync(join(trial.root, 'begun')), { timeout: 120_000 });
    expect(checksRunningIn(trial.root)).not.toEqual([]);

    // The command never ends, so a runner that waits for it fails by the test's own time limit.
    trial.stop.abort();
    expect((await ending).reply).toMatchObject({ kind: 'fault', fault: { kind: 'stopped' } });
    expect(checksRunningIn(trial.root)).toEqual([]);
  });

  it.runIf(process.platform === 'linux')('ends what a command left in the background', async () => {
    const trial = await openTrial(harness, [
      { run: 'nohup node check.js >/dev/null 2>&1 & until test -e begun; do sleep 0.1; done' },
      { submit: NOTE },
    ]);
    writeFiles(trial.root, { 'check.js': "require('fs').writeFileSync('begun', ''); setInterval(() => {}, 1000);" });
    await trial.send({ policy: { ...WRITER, level: 'shell' } });
    expect([existsSync(join(trial.root, 'begun')), checksRunningIn(trial.root)]).toEqual([true, []]);
  });

  it('ends an agent at its turn limit, and says that a conversation which it does not have is lost', async () => {
    const trial = await openTrial(harness, [({ turn }) => ({ run: `echo ${turn}` })]);
    expect((await trial.send({ maxTurns: 2 })).reply).toMatchObject({ fault: { kind: 'turn_limit' } });
    const conversation = { id: randomUUID(), isNew: false };
    expect((await trial.send({ conversation })).reply).toMatchObject({ fault: { kind: 'conversation_lost' } });
  });

  it('names each fault of the service', async () => {
    let refusal: Move = {};
    const trial = await openTrial(harness, [() => refusal]);
    for (const [kind, move] of Object.entries(harness.refusals)) {
      refusal = move;
      const { reply } = await trial.send({ conversation: { id: randomUUID(), isNew: true }, message: BRIEF });
      expect.soft(reply).toMatchObject({ kind: 'fault', fault: { kind } });
    }
  });
}

/** By folder, since a process in a sandbox does not know the id that it has outside. */
function checksRunningIn(root: string): string[] {
  return readdirSync('/proc').filter((pid) => {
    try {
      return (
        readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('check.js') && readlinkSync(`/proc/${pid}/cwd`) === root
      );
    } catch {
      // It is no process, or it has just ended.
      return false;
    }
  });
}
