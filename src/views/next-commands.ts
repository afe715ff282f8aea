import { quote } from 'shell-quote';
import { isFinished, onlyMeasures, workOf } from '../chain/queries.ts';
import { type Run, TREE_MOVED } from '../chain/run.ts';
import type { ShownRun } from '../engine/as-it-stands.ts';
import { subjectOf } from '../engine/worktree/message.ts';
import type { FaultKind } from '../protocol/conversation.ts';
import { mayWrite, rolesOf, stageAt } from '../protocol/roles.ts';
import { unique } from '../support/collections.ts';
import { pullRequestCommands } from './chain/github.ts';
import { isAllowedIn } from './evidence.ts';
import { localTime } from './figures.ts';
import { suggest } from './layout/compose.ts';
import type { Suggestion } from './layout/document.ts';
import { plannedCommands } from './planned.ts';
import { branchCommands } from './worktree.ts';

/** These halt a run in other ways, or are told of by themselves. */
type NoFailure = 'quota' | 'budget' | 'steered' | 'stopped' | 'interrupted' | 'model_not_found';
type EngineFailure = 'invalid_submission' | 'check_cannot_start' | 'no_evidence' | 'disk_full' | 'engine_error';
type FailureCode = Exclude<FaultKind, NoFailure> | EngineFailure;

/** What `resume` does after each kind of failure, or what it needs first. */
const RESUME_AFTER: Record<FailureCode, string> = {
  authentication: 'go on, once you are logged in',
  billing: 'go on, once the account has credit',
  service_unavailable: 'try again, once the service is back',
  request_rejected: 'try the stage in a fresh conversation, once its cause is put right',
  client_missing: 'go on, once the client is found',
  crashed: 'try the stage again',
  conversation_lost: 'go on in a fresh conversation',
  context_full: 'go on in a fresh conversation',
  turn_limit: 'give the stage more turns',
  stalled: 'try the stage again',
  no_progress: 'try the stage in a fresh conversation',
  stage_timeout: 'give the stage more time',
  invalid_submission: 'ask the agent again',
  check_cannot_start: 'go on, once the check can start',
  no_evidence: 'go on, once the tests run',
  disk_full: 'go on, once there is space',
  engine_error: 'try again from the last step',
};

/** As in "I need to run `make seed`". No rule lets an agent change git. */
const NAMED_COMMAND =
  /(?<=\b(?:[Rr]un(?:ning)?|[Aa]llow|[Nn]eeds?|command):? `)(?!git )[\w./-]+(?: [\w./:=@-]+)+(?=`)/g;

const CLAUDE_LOGIN = {
  command: 'claude auth login',
  why: "or correct ANTHROPIC_API_KEY, or your cloud provider's login",
};
const CODEX_LOGIN = { command: 'codex login', why: 'or correct the provider in its config' };

/** What the user can do with a run as it stands, likeliest first. `cwd` is where they type it, if not here. */
export function nextCommands(run: ShownRun, cwd?: string): Suggestion[] {
  const { id } = run;
  if (run.selfReported) return [suggest(`chain ${id}`, 'read the handoffs')];
  if (run.cleaned) return [suggest(`chain ${id}`, 'read the evidence')];
  if (run.undone)
    return [suggest(`chain ${id} --diff`, 'see what was taken back'), suggest('start "TASK"', 'begin again')];
  if (run.command === 'plan' && isFinished(run.status)) return plannedCommands(run, cwd);
  if (onlyMeasures(run) && run.status !== 'running') return afterVerify(run);
  const changed = workOf(run).length > 0;
  const read = changed
    ? suggest(`chain ${id} --diff`, 'read the evidence and change')
    : suggest(`chain ${id}`, 'read the evidence');
  if (run.landing?.is === 'merged' || run.landing?.is === 'committed') return [read];
  const undoing = run.worktree ? 'drop its branch' : 'take the edits back';
  const undo =
    changed || run.losses.some(({ by }) => by !== 'unknown')
      ? [suggest(`undo ${id}`, run.status === 'running' ? `${undoing}, once it is stopped` : undoing)]
      : [];
  const mayCommit = changed && !run.worktree && run.command !== 'verify' && (run.landing?.is ?? 'open') === 'open';
  const commit = (how: string): Suggestion[] =>
    mayCommit ? [suggest(`commit ${id}`, `commit it${how}: "${subjectOf(run, run.landing?.followsCommit)}"`)] : [];
  const tell = onlyMeasures(run) ? [] : [suggest(`tell ${id} "NOTE"`, 'give its agents a note')];
  switch (run.status) {
    case 'running':
      return [
        suggest(`status ${id} --follow`, 'watch it'),
        ...tell,
        suggest(`stop ${id}`, 'end it; it can be resumed'),
        ...undo,
      ];
    case 'approved':
    case 'passed':
      return [...pullRequestCommands(run), read, ...commit(''), ...undo, ...branchCommands(run)];
    case 'needs_attention':
      return [...pullRequestCommands(run), read, rework(run), ...commit(' as it is'), ...undo, ...branchCommands(run)];
    case 'failed':
      return [...afterFailure(run), ...undo];
    case 'paused':
      return [...afterPause(run), ...undo];
    case 'stopped':
    case 'interrupted':
      return [...afterPause(run), ...tell, ...undo];
  }
}

function afterVerify({ id, status, reason, given }: Run): Suggestion[] {
  if (given?.changes.length === 0) return [];
  if (!isFinished(status)) return status === 'failed' ? [suggest('doctor', 'see what is missing')] : [];
  const read = suggest(`chain ${id} --diff`, 'every finding, and the change');
  const fix = suggest(`verify${given?.again ?? ''} --fix`, 'have an agent put it right');
  return reason?.code === 'change_blocked' ? [read, fix] : [read];
}

function rework({ id, plan, reason }: Run): Suggestion {
  if (!rolesOf(plan.stages).includes('developer')) return suggest('start "TASK"', 'have a developer fix it');
  if (reason?.code === 'no_evidence')
    return suggest(`resume ${id} --rework`, 'one more cycle, once the cause is put right');
  return reason?.code === 'rework_stuck'
    ? suggest(`resume ${id} --rework "NOTE"`, 'one more cycle, with your advice')
    : suggest(`resume ${id} --rework`, 'give it one more cycle');
}

/** A run that was stopped while it waited for the user still waits for the same thing. */
function afterPause(run: Run): Suggestion[] {
  const resume = `resume ${run.id}`;
  const stage = run.stages.at(-1);
  if (run.reason?.code === TREE_MOVED)
    return [
      suggest(resume, 'go on, once the tree is put back'),
      suggest(`${resume} --approve`, 'go on from the tree as it is'),
    ];
  if (stage?.progress.is === 'awaiting_approval') {
    return [
      suggest(`chain ${run.id}`, 'read its handoff'),
      suggest(`${resume} --approve`, 'go on'),
      suggest(`${resume} --answer "TEXT"`, 'send it back'),
    ];
  }
  if (stage?.progress.is === 'asking') {
    return [
      suggest(`${resume} --answer "TEXT"`, 'answer, and go on'),
      ...rulesToOffer(run).map((rule) => suggest(`${resume} --allow ${quote([rule])}`, 'allow that, and go on')),
    ];
  }
  if (run.reason?.code === 'submission_required') return [suggest(`${resume} --submission FILE`, 'hand in the work')];
  if (run.reason?.code === 'budget')
    return [suggest(`${resume} --budget USD`, 'go on, with a higher total, or "none"')];
  if (run.reason?.code !== 'quota') return [suggest(resume, 'go on from where it was')];
  const resetsAt = run.reason.resets_at;
  return [
    suggest(`${resume} --wait`, resetsAt ? `go on at ${localTime(resetsAt)}` : 'go on when the quota is back'),
    suggest(resume, 'try again now'),
  ];
}

/** The rules that would allow what the latest stage was refused, newest first, and what its question names. */
export function rulesToOffer(run: Run): string[] {
  const stage = run.stages.at(-1);
  const refused = run.denials.flatMap((denial) => (denial.stage === stage?.name && denial.rule) || []);
  // An agent is told what it may run, so it often asks without having tried.
  const asks = stage?.progress.is === 'asking' && mayWrite(stageAt(run.plan.stages, stage.position)) && stage.progress;
  const named = (asks ? [asks.reason, ...asks.questions] : []).flatMap((text) => text.match(NAMED_COMMAND) ?? []);
  const untried = named.filter((command) => !run.denials.some(({ subject }) => subject.includes(command)));
  return unique([...untried, ...refused.toReversed()]).filter((rule) => !isAllowedIn(run, rule));
}

function afterFailure({ id, reason, plan, stages }: Run): Suggestion[] {
  const code = reason?.code ?? 'engine_error';
  if (code === 'model_not_found') {
    return [
      suggest(`resume ${id} --model NAME`, 'go on with another model'),
      suggest(`resume ${id}`, 'go on, once the account has that model'),
    ];
  }
  const resume = suggest(`resume ${id}`, RESUME_AFTER[code as FailureCode] ?? 'try again');
  if (code === 'authentication') {
    const onCodex = plan.stages[stages.at(-1)?.position ?? 0]?.runner === 'codex';
    return [onCodex ? CODEX_LOGIN : CLAUDE_LOGIN, resume];
  }
  return ['client_missing', 'check_cannot_start', 'no_evidence'].includes(code)
    ? [suggest('doctor', 'see what is missing'), resume]
    : [resume];
}
