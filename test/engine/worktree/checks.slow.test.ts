import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { canFence } from '../../../src/processes/fencing.ts';
import { HONEST, TASK, testFile } from '../../support/calculator.ts';
import { writeFiles } from '../../support/project.ts';
import { calculator, pipeline } from '../../support/runs.ts';

test.skipIf(!process.env.CI && !canFence(process.env))(
  "an agent's test cannot remove the user's files from a worktree",
  async () => {
    const implementation = async (cue) => {
      const move = await HONEST.implementation(cue);
      // In pieces, so that no copy can take it for a path and move it.
      const data = `${JSON.stringify(join(cue.root, 'data').split(''))}.join('')`;
      const tidy = testFile('', { tidies: `require('node:fs').rmSync(${data}, { recursive: true })` });
      return { ...move, write: { ...move.write, 'test/tidy.test.js': tidy } };
    };
    const play = calculator(pipeline('implementation'), { implementation }, { '.gitignore': 'data/\n' });
    writeFiles(play.root, { 'data/only.csv': '1,2\n' });
    const run = await play.start(TASK, { worktree: {}, quick: false });
    expect(run.findings.find(({ code }) => code === 'test_newly_failing')?.message).toMatch(/EROFS|EPERM/);
    expect(existsSync(join(play.root, 'data/only.csv'))).toBe(true);
  },
);
