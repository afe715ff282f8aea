import { writeChainJson } from '../chain/files.ts';
import { reworkFile } from '../chain/layout.ts';
import { isFinished } from '../chain/queries.ts';
import type { Rework } from '../chain/run.ts';
import { nextStep, type Step } from '../pipeline/next-step.ts';
import { STOPPED } from '../pipeline/reasons.ts';
import { Pause } from './context.ts';
import type { Engine } from './engine.ts';
import { keptFromAgent, keptFromChecks, reviewKept } from './kept/steps.ts';
import { writePlanFile } from './plan-file.ts';
import { assessSubmission } from './steps/assess.ts';
import { measureTree } from './steps/measure.ts';
import { observeTree } from './steps/observe.ts';
import { sendMessage } from './steps/send.ts';
import { trimTests } from './steps/trim.ts';
import { takeNotes } from './tell.ts';
import { deliverWork } from './worktree/deliver.ts';

/** Performs steps until the run halts. Starting and resuming are both this loop. */
export async function drive(engine: Engine): Promise<void> {
  const { signal } = engine;
  while (engine.run.status === 'running') {
    await engine.checkTree();
    takeNotes(engine);
    const step = nextStep(engine.run, engine.ceilingUsd);
    const halt = signal.aborted ? haltFor(signal.reason, step) : undefined;
    try {
      await perform(engine, halt ?? step);
    } catch (error) {
      // An abort makes running checks reject, and the next turn of the loop halts the run.
      if (!(signal.aborted && step.do === 'measure' && !halt)) throw error;
    }
  }
}

function haltFor(cause: unknown, wanted: Step): Step | undefined {
  if (cause instanceof Pause) return { do: 'halt', status: 'paused', reason: cause.reason };
  // A run that is stopping still looks at the tree, so that it knows which edits are its own.
  return wanted.do === 'observe' ? undefined : { do: 'halt', status: 'stopped', reason: STOPPED };
}

async function perform(engine: Engine, step: Step): Promise<void> {
  switch (step.do) {
    case 'observe':
      await reviewKept(engine);
      return observeTree(engine);
    case 'measure':
      return keptFromChecks(engine, () => measureTree(engine, step.whole));
    case 'start_stage': {
      const { position, model, reason, continuation } = step;
      return engine.record({ type: 'stage_started', position, model, reason, continuation });
    }
    case 'change_model':
      return engine.record({ type: 'model_changed', model: step.model, reason: step.reason });
    case 'send':
      return keptFromAgent(engine, () => sendMessage(engine, step.message));
    case 'ask':
      return engine.record({ type: 'question_asked', reason: step.reason, questions: step.questions });
    case 'assess':
      return assessSubmission(engine, step.submission);
    case 'trim':
      return trimTests(engine);
    case 'put_back':
      return engine.record({ type: 'tests_put_back' });
    case 'rework':
      return startRework(engine, step.rework);
    case 'halt':
      if (isFinished(step.status)) {
        writePlanFile(engine.run);
        await deliverWork(engine, step);
      }
      return engine.record({ type: 'run_halted', status: step.status, reason: step.reason });
  }
}

function startRework(engine: Engine, rework: Rework): void {
  writeChainJson(engine.folder, reworkFile(rework.cycle), {
    rework_cycle: rework.cycle,
    original_review_path: rework.reviewFile,
    issues_to_address: rework.items,
    focus_areas: rework.note || rework.focus,
    verdict: rework.verdict,
  });
  engine.record({ type: 'rework_started', rework });
}
