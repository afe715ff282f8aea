import { type Finding, findingKey } from '../protocol/claims.ts';
import type { Activity, Phase } from '../protocol/conversation.ts';
import { pendingPullRequest } from '../protocol/github.ts';
import type { TracedChange } from '../protocol/tree.ts';
import { UNTRIMMED } from '../protocol/trimming.ts';
import type { Worktree } from '../protocol/worktree.ts';
import type { EventOf, RunEvent, Traces } from './events.ts';
import { endCalls, foldResume, withSaid } from './fold-resume.ts';
import { foldStage, newStage } from './fold-stage.ts';
import { foldLeftOut, foldPutBack } from './fold-trim.ts';
import { isFinished } from './queries.ts';
import type { Run } from './run.ts';

export function foldJournal([first, ...rest]: readonly RunEvent[]): Run {
  if (first?.type !== 'run_started') throw new Error('The journal does not begin with run_started.');
  return rest.reduce(fold, newRun(first));
}

export function fold(run: Run, event: RunEvent): Run {
  // The time before a resume was spent waiting, even where a crash left no event to say so.
  const waited = run.status !== 'running' || event.type === 'run_resumed';
  const elapsed = waited ? 0 : Math.max(0, Date.parse(event.at) - Date.parse(run.updatedAt));
  const current = run.stages.at(-1);
  const stageMs = run.health.phase === 'permission' ? 0 : elapsed;
  const stages = current ? run.stages.with(-1, foldStage(current, event, stageMs)) : run.stages;
  return foldRun({ ...run, stages, updatedAt: event.at, activeMs: run.activeMs + elapsed }, event);
}

export function newRun(event: Omit<EventOf<'run_started'>, 'type' | 'format' | 'version'> & Pick<Run, 'version'>): Run {
  const { id, task, command, plan, history, base, worktree, issue, pullRequest, process, at } = event;
  return {
    id,
    task,
    command,
    plan,
    history,
    status: 'running',
    reason: null,
    process,
    version: event.version,
    startedAt: at,
    updatedAt: at,
    activeMs: 0,
    health: { phase: 'starting', since: at },
    worktree: worktree ? { ...worktree, commit: null, committedEdits: 0, leftOut: [], removed: null } : null,
    base,
    given: event.given ?? null,
    tree: base,
    lookedAt: at,
    treeApproved: false,
    unobserved: null,
    edits: [],
    trail: [],
    modes: [],
    losses: [],
    changedLines: 0,
    byproducts: [],
    authored: [],
    untested: event.untested ?? false,
    besideBase: event.besideBase ?? false,
    baseline: null,
    asGiven: null,
    measured: null,
    measurements: 0,
    unseenChanges: false,
    stages: [],
    claims: [],
    findings: [],
    denials: [],
    attachments: event.attachments ?? [],
    said: [],
    trimming: UNTRIMMED,
    reworks: [],
    cycleLimit: plan.settings.maxReworkCycles,
    requestedRework: null,
    undone: null,
    issue: issue ?? null,
    pullRequest: pendingPullRequest(null, pullRequest),
  };
}

function foldRun(run: Run, event: RunEvent): Run {
  switch (event.type) {
    case 'run_started':
      throw new Error('The journal has a second run_started.');
    case 'run_resumed':
      return inPhase(foldResume(run, event), 'starting');
    case 'note_received': {
      const { sentAt, ...note } = event.note;
      return withSaid(run, { as: 'note', ...note, at: sentAt }, event.claim);
    }
    case 'run_halted':
      return { ...(isFinished(event.status) ? goneOn(run) : run), status: event.status, reason: event.reason };
    case 'run_undone':
      return { ...run, undone: { recoveryRef: run.undone?.recoveryRef ?? event.recoveryRef, kept: event.kept ?? [] } };
    case 'work_committed':
      return withWorktree(run, { commit: event.commit, committedEdits: run.edits.length, leftOut: event.leftOut });
    case 'worktree_removed':
      return withWorktree(run, { removed: { saved: event.saved } });
    case 'pull_request_changed':
      return { ...run, pullRequest: event.pullRequest };
    case 'losses_changed':
      return { ...run, losses: event.losses };
    case 'tests_left_out':
      return { ...foldLeftOut(run, event), findings: merge(run.findings, event.findings) };
    case 'tests_put_back':
      return foldPutBack(run);
    case 'tree_observed': {
      const edit = { stage: run.trimming.unwritten?.stage ?? run.stages.length - 1, changes: event.edits };
      const edits = event.edits.length > 0 ? [...run.edits, edit] : run.edits;
      const { settled } = event;
      return {
        ...traced(run, event, editsIn(event)),
        tree: event.tree,
        lookedAt: event.at,
        treeApproved: false,
        trimming: { ...run.trimming, unwritten: null },
        unobserved: (settled && run.unobserved?.filter(({ id }) => !settled.includes(id))) ?? null,
        edits,
        changedLines: run.changedLines + (event.lines ?? 0),
        findings: merge(run.findings, event.findings),
      };
    }
    case 'tree_measured':
      return {
        ...traced(run, event),
        // A given change and its base are measured in a copy, which says nothing of the working tree.
        tree: run.given ? run.tree : event.measured.treeAfter,
        baseline: run.baseline ?? event.measured,
        asGiven: run.given && run.baseline && run.stages.length === 0 ? event.measured.file : run.asGiven,
        measured: event.measured,
        measuredBy: run.version,
        measurements: run.measurements + 1,
        unseenChanges: false,
        byproducts: [...new Set([...run.byproducts, ...event.byproducts])],
        claims: event.claims,
        findings: merge(run.findings, event.findings),
      };
    case 'stage_started':
      return inPhase({ ...goneOn(run), stages: [...run.stages, newStage(run, event)] }, 'starting');
    case 'message_sent':
      return inPhase({ ...run, unobserved: run.unobserved ?? [] }, 'starting');
    case 'reply_received':
      return inPhase({ ...run, unobserved: endCalls(run.unobserved ?? [], event.at) }, 'checking');
    case 'model_changed':
    case 'read_measured':
    case 'question_asked':
      return run;
    case 'submission_returned':
      return { ...run, findings: merge(run.findings, event.findings) };
    case 'stage_finished':
      return { ...run, claims: event.claims, findings: merge(run.findings, event.findings) };
    case 'rework_started': {
      const reworks = [...run.reworks, event.rework];
      const unasked = reworks.filter(({ isAsked, note }) => !isAsked && note === undefined).length;
      const spare = Math.max(0, run.plan.settings.maxReworkCycles - unasked);
      const cycleLimit = event.rework.isAsked ? reworks.length + spare : run.cycleLimit;
      return { ...goneOn(run), reworks, cycleLimit, requestedRework: null };
    }
    default:
      return foldActivity(run, event);
  }
}

function foldActivity(run: Run, event: Activity & { at: string }): Run {
  const calls = run.unobserved ?? [];
  switch (event.type) {
    case 'phase_changed':
      return inPhase(run, event.phase, event.detail);
    case 'tool_started': {
      const unobserved = [...calls, { ...event.call, startedAt: event.at, ran: true }];
      const { effect, path, tool, summary } = event.call;
      const authored = effect === 'edit' && path ? [...new Set([...run.authored, path])] : run.authored;
      const unseenChanges = run.unseenChanges || effect === 'any';
      return inPhase({ ...run, unobserved, authored, unseenChanges }, 'tool', `${tool} ${summary}`);
    }
    case 'tool_ended': {
      if (event.cutOff) return run;
      const ended = { endedAt: event.at, ran: event.ran };
      return { ...run, unobserved: calls.map((call) => (call.id === event.id ? { ...call, ...ended } : call)) };
    }
    case 'tool_denied':
      return { ...run, denials: [...run.denials, { ...event.denial, stage: run.stages.at(-1)?.name ?? '' }] };
    default:
      return run;
  }
}

function editsIn({ edits, shared }: EventOf<'tree_observed'>): TracedChange[] {
  const last = new Map(edits.map((edit) => [edit.path, edit]));
  const doubtful = new Set(shared.map((path) => last.get(path)));
  return edits.map((edit) => ({ ...edit, by: 'agent', ...(doubtful.has(edit) && { inDoubt: true }) }));
}

function traced(run: Run, { aside = [], modes = [] }: Traces, edits: TracedChange[] = []): Run {
  return { ...run, trail: [...run.trail, ...edits, ...aside], modes: [...run.modes, ...modes] };
}

/** What goes wrong from here on is not for the tests that were left out. */
function goneOn(run: Run): Run {
  return { ...run, trimming: { ...run.trimming, latest: null } };
}

function withWorktree(run: Run, change: Partial<Worktree>): Run {
  return { ...run, worktree: run.worktree && { ...run.worktree, ...change } };
}

function inPhase(run: Run, phase: Phase, detail?: string): Run {
  return { ...run, health: { phase, detail, since: run.updatedAt } };
}

function merge(findings: readonly Finding[], updates: readonly Finding[]): Finding[] {
  return [...new Map([...findings, ...updates].map((finding) => [findingKey(finding), finding])).values()];
}
