import { quote } from 'shell-quote';
import type { OpenedRun } from '../chain/open.ts';
import { workOf } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import type { FaultKind } from '../protocol/conversation.ts';
import { rolesOf } from '../protocol/roles.ts';
import { hint } from '../support/hint.ts';
import { pullRequestCommands } from './chain/github.ts';
import { localTime } from './figures.ts';
import type { Suggestion } from './layout/document.ts';
import { branchCommands } from './worktree.ts';

type FailureCode =
  | Exclude<FaultKind, 'quota' | 'budget' | 'stopped' | 'interrupted' | 'model_not_found'>
  | 'invalid_submission'
  | 'check_cannot_start'
  | 'no_evidence'
  | 'disk_full'
  | 'engine_error';

/** What `resume` does after each kind of failure, or what it needs first. */
const RESUME_AFTER: Record<FailureCode, string> = {
  authentication: 'go on, once you are logged in',
  billing: 'go on, once the account has credit',
  service_unavailable: 'try again, once the service is back',
  request_rejected: 'try the stage in a fresh conversation',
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

const CLAUDE_LOGIN = { command: 'claude auth login', why: 'or correct ANTHROPIC_API_KEY' };
const CODEX_LOGIN = { command: 'codex login', why: 'or correct the provider in its config' };

const own = (command: string, why: string): Suggestion => ({ command: hint(command), why });

/** What the user can do with a run as it stands, likeliest first. */
export function nextCommands(run: OpenedRun): Suggestion[] {
  const { id } = run;
  if (run.selfReported) return [own(`chain ${id}`, 'read the handoffs')];
  if (run.cleaned) return [own(`chain ${id}`, 'read the evidence')];
  if (run.undone) return [own(`chain ${id} --diff`, 'see what was taken back'), own('start "TASK"', 'begin again')];
  const changed = workOf(run).length > 0;
  const read = own(
    `chain ${id}${changed ? ' --diff' : ''}`,
    changed ? 'read the evidence and change' : 'read the evidence',
  );
  const undo = changed ? [own(`undo ${id}`, run.worktree ? 'drop its branch' : 'take the edits back')] : [];
  switch (run.status) {
    case 'running':
      return [own(`status ${id} --follow`, 'watch it'), own(`stop ${id}`, 'end it; it can be resumed')];
    case 'approved':
    case 'passed':
      return [...pullRequestCommands(run), read, ...undo, ...branchCommands(run)];
    case 'needs_attention':
      return [...pullRequestCommands(run), read, rework(run), ...undo, ...branchCommands(run)];
    case 'failed':
      return [...afterFailure(run), ...undo];
    case 'paused':
      return afterPause(run);
    case 'stopped':
    case 'interrupted':
      return [...afterPause(run), ...undo];
  }
}

function rework({ id, plan, reason }: Run): Suggestion {
  if (!rolesOf(plan.stages).includes('developer')) return own('start "TASK"', 'have a developer fix it');
  if (reason?.code === 'no_evidence')
    return own(`resume ${id} --rework`, 'one more cycle, once the cause is put right');
  return reason?.code === 'rework_stuck'
    ? own(`resume ${id} --rework "NOTE"`, 'one more cycle, with your advice')
    : own(`resume ${id} --rework`, 'give it one more cycle');
}

/** A run that was stopped while it waited for the user still waits for the same thing. */
function afterPause(run: Run): Suggestion[] {
  const resume = `resume ${run.id}`;
  const stage = run.stages.at(-1);
  if (stage?.progress.is === 'awaiting_approval') {
    return [
      own(`chain ${run.id}`, 'read its handoff'),
      own(`${resume} --approve`, 'go on'),
      own(`${resume} --answer "TEXT"`, 'send it back'),
    ];
  }
  if (stage?.progress.is === 'asking') {
    return [
      own(`${resume} --answer "TEXT"`, 'answer, and go on'),
      ...rulesToOffer(run).map((rule) => own(`${resume} --allow ${quote([rule])}`, 'allow that, and go on')),
    ];
  }
  if (run.reason?.code === 'submission_required') return [own(`${resume} --submission FILE`, 'hand in the work')];
  if (run.reason?.code === 'budget') return [own(`${resume} --budget USD`, 'go on, with a higher total')];
  if (run.reason?.code !== 'quota') return [own(resume, 'go on from where it was')];
  const resetsAt = run.reason.resets_at;
  return [
    own(`${resume} --wait`, resetsAt ? `go on at ${localTime(resetsAt)}` : 'go on when the quota is back'),
    own(resume, 'try again now'),
  ];
}

/** The rules that would allow what the latest stage was refused. */
export function rulesToOffer({ denials, stages, plan }: Run): string[] {
  const refused = denials.flatMap(({ stage, rule }) => (stage === stages.at(-1)?.name && rule ? [rule] : []));
  return [...new Set(refused)].filter((rule) => !plan.settings.allow.includes(rule));
}

function afterFailure({ id, reason, plan, stages }: Run): Suggestion[] {
  const code = reason?.code ?? 'engine_error';
  if (code === 'model_not_found') {
    return [
      own(`resume ${id} --model NAME`, 'go on with another model'),
      own(`resume ${id}`, 'go on, once the account has that model'),
    ];
  }
  const resume = own(`resume ${id}`, RESUME_AFTER[code as FailureCode] ?? 'try again');
  if (code === 'authentication') {
    const onCodex = plan.stages[stages.at(-1)?.position ?? 0]?.runner === 'codex';
    return [onCodex ? CODEX_LOGIN : CLAUDE_LOGIN, resume];
  }
  return ['client_missing', 'check_cannot_start', 'no_evidence'].includes(code)
    ? [own('doctor', 'see what is missing'), resume]
    : [resume];
}
