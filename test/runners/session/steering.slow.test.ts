import { expect, it, vi } from 'vitest';
import { headless, latestRun, stageProject } from '../../plugin/claude.ts';
import { development, HONEST, SOURCE, TASK, UNIT_TEST } from '../../support/calculator.ts';
import { inTurn } from '../../support/cast.ts';

it("a note from a shell reaches a session's subagent in the middle of a response", async () => {
  const submit = { handoff: development(), outcomes: [{ id: 'U1', status: 'pass', note: 'It does.' }] };
  const implementation = inTurn({ write: { ...SOURCE, ...UNIT_TEST } }, { breaks: 'hang' }, { submit });
  const theatre = await stageProject({ ...HONEST, implementation });
  const running = headless(theatre, `/neuralrelay quick --runner session ${TASK}`);
  await vi.waitFor(() => expect(theatre.cues).toHaveLength(2), { timeout: 60_000 });
  await theatre.cli('tell', 'Use CommonJS');
  await running;

  expect(await latestRun(theatre)).toMatchObject({ status: 'passed', stages: [{ recoveries: [] }, {}] });
  expect(theatre.cues[2]?.message).toContain('The user adds: Use CommonJS');
  expect(theatre.cues[2]?.brief).not.toContain('Use CommonJS');
});
