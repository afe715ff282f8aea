// The user and an agent edit the same few files in a random order. Then the run is undone.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { undoRun } from '../../src/engine/undo.ts';
import { HONEST, TASK } from '../support/calculator.ts';
import { writeFiles } from '../support/project.ts';
import { calculator, NO_CHECKS, pipeline } from '../support/runs.ts';

const FIRST = ['a', 'b', 'c', 'd', 'e', 'f'].map((letter) => `first ${letter}`);
const FILES = ['one.txt', 'deep/two.txt', 'new.txt'];
const TICK_MS = 20;
const KINDS = ['save', 'save during a command', 'edit', 'write from memory', 'append', 'remove'];
const steps = fc.array(
  fc.record({ kind: fc.constantFrom(...KINDS), path: fc.constantFrom(...FILES), at: fc.nat(FIRST.length) }),
  { minLength: 3, maxLength: 10, size: 'max' },
);

const textOf = (lines) => lines.map((line) => `${line}\n`).join('');
const linesIn = (root, path) =>
  existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8').split('\n').slice(0, -1) : [];

/** Where two edits cannot be merged, undo gives a command that prints the other. */
function shownBy(root, kept) {
  const command = /git --git-dir .*/.exec(kept?.reason ?? '')?.[0] ?? 'true';
  return execSync(command, { cwd: root, encoding: 'utf8' }).split('\n');
}

async function broughtBy({ root, store }, run, path) {
  const { plan } = await undoRun(store, run.id, async () => true, [path]);
  return [
    ...linesIn(root, path),
    ...shownBy(
      root,
      plan.kept.find((file) => file.path === path),
    ),
  ];
}

async function play(script) {
  const saved = [];
  const work = async (agent) => {
    const { root } = rehearsal;
    // What the agent last knew a file to hold, which has none of the user's lines.
    const known = (path) => linesIn(root, path).filter((line) => !line.startsWith('user'));
    for (const [n, { kind, path, at }] of script.entries()) {
      const save = () => {
        writeFiles(root, { [path]: textOf(linesIn(root, path).toSpliced(at, 0, `user ${n}`)) });
        saved.push({ path, text: `user ${n}` });
      };
      // A file's time is good to a tick of the system's clock. Within that, a command is not yet over.
      if (kind === 'save') await sleep(TICK_MS).then(save);
      else if (kind === 'save during a command') await agent.run('sleep 0', save);
      else if (kind === 'edit') await agent.write(path, textOf(linesIn(root, path).toSpliced(at, 0, `agent ${n}`)));
      else if (kind === 'write from memory') await agent.write(path, textOf([...known(path), `agent ${n}`]));
      else await agent.run(kind === 'append' ? `echo agent ${n} >> ${path}` : `rm -f ${path}`);
    }
  };
  const implementation = async (cue) => ({ ...(await HONEST.implementation(cue)), work });
  const files = { 'one.txt': textOf(FIRST), 'deep/two.txt': textOf(FIRST) };
  const rehearsal = calculator(pipeline('implementation') + NO_CHECKS, { implementation }, files);
  return { rehearsal, saved, run: await rehearsal.start(TASK) };
}

it("undo loses no line that the user wrote, and names each file where it leaves one of the agent's", {
  timeout: 300_000,
}, async () => {
  const property = fc.asyncProperty(steps, async (script) => {
    const { rehearsal, saved, run } = await play(script);
    const { plan } = await undoRun(rehearsal.store, run.id, async () => true);
    expect(plan.conflicts).toEqual([]);

    for (const path of FILES) {
      const lines = linesIn(rehearsal.root, path);
      const kept = plan.kept.find((file) => file.path === path);
      const shown = shownBy(rehearsal.root, kept);
      const theirs = saved.filter((line) => line.path === path).map(({ text }) => text);
      const wanted = [...theirs, ...(path === 'new.txt' ? [] : FIRST)];
      const missing = wanted.filter((line) => ![...lines, ...shown].includes(line));
      // A save on the heels of a command may be seen as one change with it. What that dropped is behind --also.
      const brought = missing.length > 0 && kept?.inDoubt ? await broughtBy(rehearsal, run, path) : [];
      expect(missing.filter((line) => !brought.includes(line))).toEqual([]);
      expect(kept ? [] : lines.filter((line) => line.startsWith('agent'))).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 16, numRuns: 30, endOnFailure: true });
});
