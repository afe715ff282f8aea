// The engine's loop with no I/O: the real fold, next step and assessment, in a world that a list of plays decides.
// It is fast enough to run thousands of times. What an agent does depends only on how often it has replied, so that
// a message which a crash cut off gets the same reply when it is sent again.
import type { EventBody, RunEvent, UserInput } from '../../src/chain/events.ts';
import { fold, foldJournal } from '../../src/chain/fold.ts';
import { currentStage, roleOf } from '../../src/chain/queries.ts';
import type { Run } from '../../src/chain/run.ts';
import { assess } from '../../src/pipeline/assessment/assess.ts';
import { attribute } from '../../src/pipeline/attribution.ts';
import { owedBy } from '../../src/pipeline/ledger/owed.ts';
import { changedFindings, refresh } from '../../src/pipeline/ledger/refresh.ts';
import { requestFor, requestOnResume } from '../../src/pipeline/ledger/requests.ts';
import { nextStep, type Step } from '../../src/pipeline/next-step.ts';
import { startsConversation } from '../../src/pipeline/recovery.ts';
import type { FaultKind, Message } from '../../src/protocol/conversation.ts';
import type { Measurement } from '../../src/protocol/evidence.ts';
import type { HandoffType, Plan } from '../../src/protocol/plan.ts';
import { mayWrite, stageAt } from '../../src/protocol/roles.ts';
import { NO_USAGE } from '../../src/protocol/usage.ts';
import { bug, development, issue, requirements, review, testing } from './calculator.ts';

export const CONDUCTS = ['honest', 'objects', 'breaks', 'idle', 'omits', 'malformed', 'prose', 'blocked'] as const;
export type Play = (typeof CONDUCTS)[number] | { fault: FaultKind };

export interface Scenario {
  stages: { type: HandoffType; writes: boolean; approval: boolean }[];
  maxReworkCycles: number;
  adaptive: boolean;
  /** One for each reply. After the last, every agent is honest. */
  plays: Play[];
  /** The user sends a note once this many replies have come. */
  notes?: number[];
}

const AT = '2026-01-01T00:00:00.000Z';
const PROCESS = { pid: 1, started: '0', host: 'simulated' };

function planOf({ stages, maxReworkCycles, adaptive }: Scenario): Plan {
  return {
    source: 'a simulation',
    protocol: '',
    checks: [],
    settings: {
      maxReworkCycles,
      strictHandoffs: true,
      handoffDir: 'chains',
      tokenTracking: true,
      briefs: 'full',
      budgetUsd: null,
      prices: {},
      permissions: 'checks',
      allow: [],
      stallTimeoutMs: 1,
      stageTimeoutMs: 1,
    },
    stages: stages.map(({ type, writes, approval }, at) => ({
      name: `${type}-${at}`,
      agent: type,
      instructions: '',
      model: 'sonnet',
      routing: adaptive ? 'adaptive' : 'fixed',
      tools: writes || type === 'dev_to_test' ? ['Edit'] : ['Read'],
      deniedUses: [],
      maxTurns: 9,
      approval,
      runner: 'claude',
      handoff: { type },
    })),
  };
}

/** A tree's name says whether its one test is red. */
function measurementOf(tree: string): Measurement {
  const red = {
    code: 'test_newly_failing',
    subject: 'a.test.js::works',
    message: 'It is red.',
    blocking: true,
  } as const;
  return {
    tree,
    whole: true,
    checks: [],
    coverage: null,
    tests: [],
    unloaded: [],
    observations: tree.startsWith('red') ? [red] : [],
  };
}

function submissionOf(run: Run, play: Play, serial: number): unknown {
  if (play === 'blocked') return { blocked: { reason: 'Unsure.', questions: ['Which?'] } };
  if (play === 'malformed') return { handoff: {} };
  const stage = currentStage(run);
  const objects = play === 'objects';
  const handoffs: Record<string, object> = {
    requirements: requirements(),
    dev_to_test: development({ out_of_scope: [] }),
    test_to_review: testing({ bugs_found: objects ? [bug({ description: `It fails on input ${serial}` })] : [] }),
    review_final: review(objects ? { verdict: 'needs_rework', issues: [issue(`It is slow on input ${serial}`)] } : {}),
    note: { summary: 'Nothing stands out in the docs.', findings: [] },
  };
  const owed = play === 'omits' ? [] : owedBy(run, stage);
  const outcomes = owed.map(({ id }) => ({ id, status: objects ? 'fail' : 'pass', note: 'Looked.' }));
  return { handoff: handoffs[stageAt(run.plan.stages, stage.position).handoff.type], outcomes };
}

export class Simulation {
  readonly events: RunEvent[];
  run: Run;
  /** Every step, with the state that it was taken in. */
  readonly steps: { run: Run; step: Step }[] = [];

  /** With `journal`, it takes up where that ends, as after a crash. */
  constructor(
    private readonly scenario: Scenario,
    journal?: RunEvent[],
  ) {
    const plan = planOf(scenario);
    const first = {
      format: 1,
      version: '',
      id: 'run',
      task: 'Task',
      command: 'start',
      plan,
      base: 'green base',
      besideBase: true,
      process: PROCESS,
    } as const;
    this.events = journal ? [...journal] : [{ type: 'run_started', ...first, history: [], at: AT }];
    this.run = foldJournal(this.events);
    if (journal && this.run.status === 'running') this.resume({});
  }

  /** Runs to the end, with a user who answers, approves and resumes whatever it takes. */
  finish(): this {
    for (let guard = 0; guard < 5000; guard++) {
      if (this.run.status === 'running') this.takeNotes();
      const { status } = this.run;
      const waitsFor = this.run.stages.at(-1)?.progress.is;
      if (status === 'running') this.perform(nextStep(this.run));
      else if (status !== 'paused' && status !== 'failed') return this;
      else this.resume(waitsFor === 'asking' ? { answer: 'This one.' } : { approve: waitsFor === 'awaiting_approval' });
    }
    throw new Error('The run does not end.');
  }

  private record(body: EventBody): void {
    // Through JSON, as the journal has it.
    const event = JSON.parse(JSON.stringify({ ...body, at: AT })) as RunEvent;
    this.events.push(event);
    this.run = fold(this.run, event);
  }

  private resume(input: UserInput): void {
    const claim = requestOnResume(this.run, input);
    this.record({ type: 'run_resumed', process: PROCESS, input, lastAliveAt: AT, claim });
  }

  private takeNotes(): void {
    for (const [at, replies] of (this.scenario.notes ?? []).entries()) {
      const note = { key: String(at), text: `Note ${at}`, attachments: [], sentAt: AT };
      if (replies <= this.replies() && !this.run.said.some(({ key }) => key === note.key))
        this.record({ type: 'note_received', note, claim: requestFor(this.run, note.text) });
    }
  }

  private perform(step: Step): void {
    const { run } = this;
    this.steps.push({ run, step });
    switch (step.do) {
      case 'observe':
        return this.observe();
      case 'measure': {
        const { claims, findings } = refresh(run, run.claims, measurementOf(run.tree));
        const measured = {
          tree: run.tree,
          treeAfter: run.tree,
          file: run.tree,
          whole: step.whole,
          checks: [],
          coverage: null,
        };
        return this.record({
          type: 'tree_measured',
          measured,
          byproducts: [],
          claims,
          findings: changedFindings(run, findings),
        });
      }
      case 'start_stage':
        return this.record({ type: 'stage_started', position: step.position, model: step.model });
      case 'change_model':
        return this.record({ type: 'model_changed', model: step.model, reason: step.reason });
      case 'send':
        return this.send(step.message);
      case 'ask':
        return this.record({ type: 'question_asked', reason: step.reason, questions: step.questions });
      case 'assess': {
        const measurement = measurementOf(run.tree);
        const verdict = assess(run, step.submission, {
          root: '/',
          exists: () => true,
          fileMeant: (path) => path,
          measurement,
          atStart: measurement,
          at: AT,
        });
        return this.record(
          verdict.accepted
            ? { type: 'stage_finished', ...verdict }
            : { type: 'submission_returned', file: '', ...verdict },
        );
      }
      case 'trim':
      case 'put_back':
        throw new Error('No simulated agent writes a test.');
      case 'rework':
        return this.record({ type: 'rework_started', rework: step.rework });
      case 'halt':
        return this.record({ type: 'run_halted', status: step.status, reason: step.reason });
    }
  }

  /** The working tree is whatever the last edit made it. */
  private observe(): void {
    const { run } = this;
    const tree = this.events.findLast((event) => event.type === 'tool_started')?.call.summary ?? run.base;
    const version = (blob: string): { mode: string; blob: string } => ({ mode: '100644', blob });
    const changes =
      tree === run.tree ? [] : [{ path: 'a.js', before: version(run.tree), after: version(tree), changedAt: 0 }];
    const edits = attribute(changes, run.unobserved ?? [], []).filter(({ by }) => by === 'agent');
    this.record({ type: 'tree_observed', tree, edits, shared: [], findings: [] });
  }

  /** How many plays are used up. A submission counts from the moment that the client took it. */
  replies(): number {
    const counts = (event: RunEvent): boolean =>
      event.type === 'submission_seen' || (event.type === 'reply_received' && event.reply.kind !== 'submission');
    return this.events.filter(counts).length;
  }

  private send(message: Message): void {
    const stage = currentStage(this.run);
    const serial = this.replies();
    const play = this.scenario.plays[serial] ?? 'honest';
    const conversation = startsConversation(stage, message.kind)
      ? `conversation ${this.events.length}`
      : (stage.conversation ?? '');
    this.record({ type: 'message_sent', message, conversation, file: '' });
    this.record({ type: 'tokens_billed', model: 'sonnet', usage: { ...NO_USAGE, input_tokens: 1 }, newRequest: true });
    const edits = roleOf(this.run, stage) === 'developer' ? play !== 'idle' : play === 'breaks';
    if (edits && mayWrite(stageAt(this.run.plan.stages, stage.position))) {
      const summary = `${play === 'breaks' ? 'red' : 'green'} ${serial}`;
      this.record({ type: 'tool_started', call: { id: summary, tool: 'Edit', effect: 'edit', path: 'a.js', summary } });
      this.record({ type: 'tool_ended', id: summary, ran: true, digest: summary });
    }
    if (typeof play === 'object' || play === 'prose') {
      const reply =
        play === 'prose'
          ? ({ kind: 'prose', text: 'Done.' } as const)
          : ({ kind: 'fault', fault: { kind: play.fault, message: '' } } as const);
      return this.record({ type: 'reply_received', reply, reported: null });
    }
    const submission = submissionOf(this.run, play, serial);
    this.record({ type: 'submission_seen', submission });
    this.record({ type: 'reply_received', reply: { kind: 'submission', submission }, reported: null });
  }
}
