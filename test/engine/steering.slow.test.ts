import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { leftOutOfScope, workOf } from '../../src/chain/queries.ts';
import { inspectRun, listChainIds } from '../../src/chain/store.ts';
import { tellRun } from '../../src/engine/tell.ts';
import { plainText } from '../../src/views/layout/document.ts';
import { outcomeText } from '../../src/views/outcome.ts';
import { requestsSection } from '../../src/views/requests.ts';
import {
  DOUBLE,
  development,
  HONEST,
  PROJECT,
  passAll,
  requirements,
  review,
  SOURCE,
  TASK,
  testFile,
  testing,
  UNIT_TEST,
} from '../support/calculator.ts';
import { byCycle, type Cast, inTurn, type Player } from '../support/cast.ts';
import { folderWith, repositoryWith } from '../support/project.ts';
import { type Rehearsal, rehearse } from '../support/rehearsal.ts';

const STRINGS = 'also handle strings';
const STRING_TEST = {
  'test/strings.test.js': testFile(DOUBLE, { 'doubles a string': "assert.equal(double('a'), 'aa');" }),
};
const WITH_STRINGS = { 'src/double.js': 'exports.double = (n) => n + n;\n' };

const honest = (stage: string) => HONEST[stage] as Player;
const shown = (run: Parameters<typeof requestsSection>[0]) =>
  requestsSection(run).flatMap(({ blocks }) =>
    blocks.flatMap((block) =>
      block.kind === 'list' ? block.items.flatMap((item) => [plainText(item.text), ...(item.notes ?? [])]) : [],
    ),
  );
const turns = ({ cues }: Rehearsal) => cues.map(({ stage, cycle }) => `${stage} ${cycle}`);

function tell(play: Rehearsal, text: string, attach?: string[]) {
  return tellRun(play.store, listChainIds(play.store).at(-1) ?? '', [{ text, attach }]);
}

const meetsIt: Player = () => ({
  write: { ...WITH_STRINGS, ...UNIT_TEST, ...STRING_TEST },
  submit: {
    handoff: development({ out_of_scope: ['Arrays'], files_changed: [] }),
    outcomes: [{ id: 'U1', status: 'pass', tests: ['doubles a string'] }],
  },
});

function playing(cast: (play: () => Rehearsal) => Cast) {
  const play: Rehearsal = rehearse(repositoryWith(PROJECT), { ...HONEST, ...cast(() => play) });
  return play;
}

describe('a note', () => {
  it('goes to the agent that submitted without it, and to every later stage, and is settled by a judge', async () => {
    const play = playing((it) => ({
      implementation: inTurn((cue) => (tell(it(), STRINGS), honest('implementation')(cue)), meetsIt),
    }));
    const run = await play.start(TASK);

    expect(turns(play)).toEqual(['requirements 0', 'implementation 0', 'implementation 0', 'testing 0', 'review 0']);
    expect(play.cues[2]?.message).toMatch(/^The user adds: also handle strings\n.*Give an outcome for U1/s);
    expect(play.requests[2]?.conversation).toEqual({ id: play.requests[1]?.conversation.id, isNew: false });
    for (const cue of play.cues.slice(3)) {
      expect(cue.brief).toContain(`The user, to implementation: ${STRINGS}`);
      expect(cue.brief).not.toContain('- Strings');
    }
    expect(play.cues[3]?.owed).toContain('U1');
    expect(run.status).toBe('approved');
    expect(shown(run)).toEqual([`${STRINGS} · done, verified by tests`]);
    expect(leftOutOfScope(run)).toEqual(['Arrays']);
  });

  it('that a tester finds unmet goes to the developer before any review, even in `quick`, which has no rework', async () => {
    const play = playing((it) => ({
      implementation: byCycle(honest('implementation'), meetsIt),
      testing: (cue) => {
        if (cue.cycle > 0) return { submit: { handoff: testing(), outcomes: passAll(cue) } };
        if (cue.turn === 0) tell(it(), STRINGS);
        return {
          submit: { handoff: testing(), outcomes: [...passAll(cue), { id: 'U1', status: 'fail', note: 'Not there.' }] },
        };
      },
    }));
    const run = await play.start(TASK, { quick: true });

    expect(turns(play)).toEqual(['implementation 0', 'testing 0', 'testing 0', 'implementation 1', 'testing 1']);
    expect(run.status).toBe('passed');
    expect(run.claims.find(({ id }) => id === 'U1')).toMatchObject({ status: 'pass', verified: true });
  });

  it('waits while the run is stopped, is shown meanwhile, and is in the first message after it', async () => {
    const play = playing(() => ({
      implementation: inTurn({ write: SOURCE, fault: { kind: 'stopped', message: 'The run was stopped.' } }, meetsIt),
    }));
    const stopped = await play.start(TASK);
    expect(shown(tell(play, STRINGS))).toEqual([`${STRINGS} · no agent has had it yet`]);

    const run = await play.resume(stopped);
    expect(play.cues[2]?.message).toContain(`The user adds: ${STRINGS}`);
    expect(run.status).toBe('approved');
    expect(inspectRun(play.folder(run)).run.said).toMatchObject([{ as: 'note', claim: 'U1' }]);
  });

  it('is sent again after a fault that cut it off', async () => {
    const play = playing((it) => ({
      implementation: inTurn(
        (cue) => (tell(it(), STRINGS), honest('implementation')(cue)),
        { fault: { kind: 'crashed', message: 'It crashed.' } },
        meetsIt,
      ),
    }));
    expect((await play.start(TASK)).status).toBe('approved');
    expect(play.cues[3]?.message).toMatch(/also handle strings.*You were cut off/s);
  });

  it('is refused by a run that was undone or only verifies', async () => {
    const play = playing(() => ({}));
    writeFileSync(join(play.root, 'src/add.js'), 'exports.add = (a, b) => b + a;\n');
    await play.verify({ mutants: false });
    expect(() => tell(play, STRINGS)).toThrow(/only verifies a change/);
  });
});

describe.each([
  ['resume --rework', (play: Rehearsal, run: never) => play.resume(run, { rework: STRINGS })],
  ['tell, then resume', (play: Rehearsal, run: never) => (tell(play, STRINGS), play.resume(run))],
])('a follow-up by %s', (_, followUp) => {
  it('is a claim of every later stage, and replaces the earlier scope', async () => {
    const play = playing(() => ({ implementation: byCycle(honest('implementation'), meetsIt) }));
    const first = await play.start(TASK);
    expect(leftOutOfScope(first)).toEqual(['Strings']);
    const run = await followUp(play, first as never);

    expect(turns(play).slice(4)).toEqual(['implementation 1', 'testing 1', 'review 1']);
    expect(play.cues.slice(4, 6).map(({ owed }) => owed[0])).toEqual(['U1', 'U1']);
    expect(play.cues[6]?.brief).not.toContain('- Strings');
    expect(run.status).toBe('approved');
    expect(leftOutOfScope(run)).toEqual(['Arrays']);
  });

  it('is never approved while no judge has passed it, whatever the developer cites', async () => {
    const ignoring =
      (handoff: object): Player =>
      (cue) => ({
        submit: { handoff, outcomes: passAll(cue).filter(({ id }) => id !== 'U1') },
      });
    const play = playing(() => ({
      implementation: byCycle(honest('implementation'), meetsIt),
      testing: ignoring(testing()),
      review: ignoring(review()),
    }));
    const run = await followUp(play, (await play.start(TASK)) as never);

    expect(run.status).toBe('needs_attention');
    expect(shown(run)).toEqual([`${STRINGS} · not judged yet`]);
    const blocks = (status) => outcomeText({ ...run, status }).includes('Blocking');
    expect(['running', run.status].map(blocks)).toEqual([false, true]);
  });
});

it('a request overrules a criterion only where a judge says so, and the user is told', async () => {
  const play = playing(() => ({
    requirements: () => ({
      submit: { handoff: requirements({ acceptance_criteria: ['double(2) returns 4', 'A string gives NaN'] }) },
    }),
    implementation: byCycle(honest('implementation'), meetsIt),
    testing: (cue) => ({
      submit: {
        handoff: testing(),
        outcomes: [
          ...passAll(cue),
          ...(cue.cycle > 0 ? [{ id: 'AC2', status: 'pass', note: 'Overruled by U1: an array still gives NaN.' }] : []),
        ],
      },
    }),
  }));
  const run = await play.resume(await play.start(TASK), { rework: STRINGS });

  expect(run.status).toBe('approved');
  expect(play.cues.at(-1)?.brief).toContain('AC2 (see U1) A string gives NaN');
  expect(play.cues.at(-1)?.owed).not.toContain('AC2');
  expect(shown(run).slice(1)).toEqual([
    'It overrules AC2 where they differ: A string gives NaN',
    'an array still gives NaN.',
  ]);
});

it('an answer stays beside its question, and is a claim too', async () => {
  const play = playing(() => ({
    implementation: inTurn({ submit: { blocked: { reason: 'Unclear.', questions: ['Strings too?'] } } }, meetsIt),
  }));
  const run = await play.resume(await play.start(TASK), { answer: 'yes' });

  expect(play.cues[3]?.brief).toContain('U1 yes (in answer to: Unclear. Strings too?)');
  expect(shown(run)).toEqual(['yes · done, verified by tests', 'implementation asked: Unclear. Strings too?']);
});

it.each([undefined, {}])(
  'attachments can be read by every stage, and are not delivered (worktree: %j)',
  async (worktree) => {
    const outside = folderWith({ 'CI log (1).txt': 'the first', 'later/CI log (1).txt': 'the second' });
    const read: string[][] = [];
    const play = playing((it) =>
      Object.fromEntries(
        Object.entries(HONEST).map(([name, player]): [string, Player] => [
          name,
          (cue) => {
            if (name === 'implementation' && cue.turn === 0) tell(it(), '', [join(outside, 'later/CI log (1).txt')]);
            const { root } = it().requests.at(-1) ?? { root: '' };
            const paths = [...cue.message.matchAll(/^- (\S+) \(was CI log \(1\)\.txt\)/gm)];
            read.push(paths.map(([, path = '']) => readFileSync(join(root, path), 'utf8')));
            return player(cue);
          },
        ]),
      ),
    );
    const run = await play.start(TASK, { worktree, attach: [join(outside, 'CI log (1).txt')] });

    const both = ['the first', 'the second'];
    expect(read).toEqual([['the first'], ['the first'], ['the second'], both, both]);
    expect(run.status).toBe('approved');
    expect(workOf(run).filter(({ path }) => path.includes('CI'))).toEqual([]);
    expect(run.worktree?.removed ?? { saved: [] }).toEqual({ saved: [] });
    expect(existsSync(run.worktree?.path ?? '')).toBe(false);
    expect(readFileSync(join(play.folder(run), run.attachments[0]?.file ?? ''), 'utf8')).toBe('the first');
  },
);
