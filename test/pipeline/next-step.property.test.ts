import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { foldJournal } from '../../src/chain/fold.ts';
import { finalReview, runUsage } from '../../src/chain/queries.ts';
import { nextStep } from '../../src/pipeline/next-step.ts';
import { claimBlocks, findingBlocks } from '../../src/protocol/claims.ts';
import { HANDOFF_TYPES } from '../../src/protocol/plan.ts';
import { mayWrite } from '../../src/protocol/roles.ts';
import { CONDUCTS, Simulation } from '../support/simulation.ts';

const faults = [
  'stalled',
  'crashed',
  'no_progress',
  'turn_limit',
  'stage_timeout',
  'context_full',
  'quota',
  'authentication',
  'service_unavailable',
];
const scenarios = fc.record({
  stages: fc.array(
    fc.record({
      type: fc.constantFrom(...HANDOFF_TYPES, 'dev_to_test', 'test_to_review'),
      writes: fc.boolean(),
      approval: fc.constantFrom(false, false, false, true),
    }),
    { minLength: 1, maxLength: 5 },
  ),
  notes: fc.array(fc.integer({ min: 0, max: 8 }), { maxLength: 2 }),
  adaptive: fc.boolean(),
  maxReworkCycles: fc.integer({ min: 0, max: 3 }),
  plays: fc.array(
    fc.constantFrom(
      ...CONDUCTS,
      ...CONDUCTS,
      'objects',
      'objects',
      'objects',
      'breaks',
      ...faults.map((fault) => ({ fault })),
    ),
    { maxLength: 25, size: 'max' },
  ),
});

const SEED = 20_260_322;
const samples = fc.sample(scenarios, { seed: SEED, numRuns: 400 });
const finished = samples.map((scenario) => ({ scenario, whole: new Simulation(scenario).finish() }));

/** Names the scenario that breaks a property. */
function offenders(breaks) {
  return finished
    .filter(breaks)
    .map(({ scenario }) => JSON.stringify(scenario))
    .slice(0, 1);
}

describe('any pipeline, whatever its agents do', () => {
  it('is tried here in every ending', () => {
    const endings = new Set(
      finished.flatMap(({ whole }) =>
        whole.events.filter(({ type }) => type === 'run_halted').map(({ status, reason }) => reason?.code ?? status),
      ),
    );
    expect([...endings]).toEqual(
      expect.arrayContaining([
        'approved',
        'passed',
        'rework_limit',
        'rework_stuck',
        'no_developer',
        'blocked',
        'approval_required',
        'invalid_submission',
        'quota',
      ]),
    );
  });

  it('succeeds only with a green tree, nothing blocking, and no review against it', () => {
    expect(
      offenders(({ whole: { run } }) => {
        const clean =
          run.tree.startsWith('green') && !run.claims.some(claimBlocks) && !run.findings.some(findingBlocks);
        return (run.status !== 'needs_attention') !== (clean && finalReview(run)?.review.approves !== false);
      }),
    ).toEqual([]);
  });

  it('runs every stage once in order, and reworks no more than the cap', () => {
    expect(
      offenders(({ scenario, whole: { run } }) => {
        const first = run.stages.filter(({ cycle }) => cycle === 0).map(({ position }) => position);
        const unasked = run.reworks.filter(({ isAsked }) => !isAsked).length;
        // A judge who finds a request unmet sends the work back before the review.
        const expected = scenario.stages.map((_, at) => at).slice(0, run.reworks.length > 0 ? first.length : undefined);
        return first.join() !== expected.join() || unasked > scenario.maxReworkCycles;
      }),
    ).toEqual([]);
  });

  it('succeeds only once an agent that had the request has passed it, and makes no cycle without one', () => {
    const requests = ({ run }) => run.claims.filter(({ kind }) => kind === 'U');
    expect(finished.filter(({ whole }) => whole.run.reworks.some(({ isAsked }) => isAsked)).length).toBeGreaterThan(5);
    expect(
      offenders(({ whole }) => {
        const unsettled = requests(whole).some(({ judgement }) => judgement?.status !== 'pass');
        const asked = whole.run.reworks.filter(({ isAsked }) => isAsked).length;
        return (whole.run.status !== 'needs_attention' && unsettled) || asked > requests(whole).length;
      }),
    ).toEqual([]);
  });

  it('never takes a submission that was made without a note', () => {
    const unheeded = ({ run, step }) => step.do === 'assess' && run.stages.at(-1).news.length > 0;
    expect(offenders(({ whole }) => whole.steps.some(unheeded))).toEqual([]);
  });

  it('succeeds only once its last review has been held', () => {
    expect(
      offenders(({ scenario, whole: { run } }) => {
        const last = scenario.stages.length - 1;
        const isHeld = run.stages.at(-1).position === last || scenario.stages[last].type !== 'review_final';
        return run.status !== 'needs_attention' && !isHeld;
      }),
    ).toEqual([]);
  });

  it('measures the base before anyone may write, and the tree before any assessment or success', () => {
    const unmeasured = ({ run, step }) => {
      if (step.do === 'send') return run.baseline === null && mayWrite(run.plan.stages[run.stages.at(-1).position]);
      const concludes = step.do === 'halt' && ['approved', 'passed'].includes(step.status);
      if (concludes && !run.measured.whole) return true;
      return (concludes || step.do === 'assess') && (run.measured?.treeAfter !== run.tree || run.unobserved !== null);
    };
    expect(offenders(({ whole }) => whole.steps.some(unmeasured))).toEqual([]);
  });

  it('never tries a third repair or the same recovery twice without the user', () => {
    const overdone = ({ run }) => {
      const { repairs = 0, recoveries = [] } = run.stages.at(-1)?.allowance ?? {};
      const tried = recoveries.map(({ recovery, fault }) => `${recovery} after ${fault.kind}`);
      return repairs > 2 || new Set(tried).size < tried.length;
    };
    expect(offenders(({ whole }) => whole.steps.some(overdone))).toEqual([]);
  });

  it('passes a gate only on approval', () => {
    expect(
      offenders(({ scenario, whole: { run, events } }) => {
        const gates = run.stages.filter(({ position }) => scenario.stages[position].approval).length;
        return events.filter(({ input }) => input?.approve).length < gates;
      }),
    ).toEqual([]);
  });

  it('decides from the state alone, and leaves it as it was', () => {
    for (const { run, step } of finished.slice(0, 40).flatMap(({ whole }) => whole.steps)) {
      const copy = structuredClone(run);
      expect(nextStep(copy)).toEqual(step);
      expect(copy).toEqual(run);
    }
  });
});

describe('a journal cut after any event', () => {
  const outcome = ({ run }) =>
    JSON.stringify({
      status: run.status,
      reason: run.reason,
      tree: run.tree,
      stages: run.stages.map(({ name, cycle, repairs }) => [name, cycle, repairs]),
      claims: run.claims,
      blocking: run.findings.filter(findingBlocks),
    });

  it('resumes to the same outcome, and pays again for at most the one request that was cut off', () => {
    for (const { scenario, whole } of finished.slice(0, 40)) {
      for (let kept = 1; kept < whole.events.length; kept++) {
        const journal = whole.events.slice(0, kept);
        const resumed = new Simulation(scenario, journal).finish();
        const inFlight = foldJournal(journal).stages.at(-1)?.progress;
        const extra = runUsage(resumed.run).input_tokens - runUsage(whole.run).input_tokens;
        const where = `cut after ${kept} of ${JSON.stringify(scenario)}`;

        expect(`${where}: ${outcome(resumed)}`).toBe(`${where}: ${outcome(whole)}`);
        expect(resumed.replies()).toBe(whole.replies());
        expect(inFlight?.is === 'working' && !inFlight.seen ? [0, 1] : [0]).toContain(extra);
      }
    }
  });
});
