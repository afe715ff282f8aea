import type { Permission, Question, Report, TurnEnd, Verdict } from '../../../plugin/hooks/stage-messages.ts';
import type { Fault, Reply } from '../../protocol/conversation.ts';
import { sumUsage } from '../../protocol/usage.ts';
import { oneLine } from '../../support/text.ts';
import { apiFault } from '../claude/ending.ts';
import { billed, tokensIn } from '../claude/stream.ts';
import { faulty, limitReached } from '../faults.ts';
import { withBareCommands } from '../policy/approvals.ts';
import { refusalOf } from '../policy/refusals.ts';
import type { AgentRequest, Ending, Listener, ToolUse } from '../runner.ts';
import { denialOf, describeCall, endCall, heldUp } from '../tool-calls.ts';
import { isApproved, mayWriteAnywhere, safeguarded } from './approvals.ts';
import { isSubmitTool } from './assignment.ts';
import type { StageCommands } from './commands.ts';

interface OpenCall {
  use: ToolUse;
  state: 'made' | 'put_to_user' | 'ruled_out' | 'running';
  /** Whether a rule stands in its way, which no entry of `settings.allow` would change. */
  byRule?: boolean;
}

const STOPPED_BY_USER: Fault = { kind: 'stopped', message: 'Its agent was stopped in Claude Code.' };

/** One message to a subagent: answers the mod's questions, turns its reports into activity, and gives the ending. */
export class SubagentTurn {
  private readonly calls = new Map<string, OpenCall>();
  private requests = 0;
  private responding = false;
  /** What this message has cost, and Claude Code's latest total for the agent. */
  private usd = { spent: 0, total: 0 };
  private taken?: { submission: unknown };
  private limit?: Fault;

  constructor(
    private readonly request: AgentRequest,
    private readonly listener: Listener,
    private readonly atHome: boolean,
    private readonly commands: StageCommands,
  ) {}

  async answer(question: Question): Promise<Verdict> {
    switch (question.type) {
      case 'request':
        return this.beginRequest(question.total?.usd ?? 0);
      case 'call':
        return this.call(question.use);
      case 'permission':
        return this.permit(question.use, question.permission);
      case 'run':
        return this.run(question.id, question.input);
    }
  }

  hear(report: Report): void {
    if (report.type === 'output') this.output();
    if (report.type === 'response' && report.tokens)
      this.listener.onActivity(billed(report.tokens.model, tokensIn(report.tokens), report.tokens, true));
    if (report.type === 'result') this.result(report);
  }

  /** `cut` is why the runner or the session ended the turn, where one of them did. */
  ending(end: TurnEnd | undefined, cut: Fault | undefined): Ending {
    const reported = end?.total ? { ...sumUsage(end.total.usage.map(tokensIn)), cost_usd: end.total.usd } : null;
    return { reply: this.reply(end, cut), reported };
  }

  /** The calls that have begun and had no result. */
  unfinished(): ToolUse[] {
    return [...this.calls.values()].filter(({ state }) => state === 'running').map(({ use }) => use);
  }

  private reply(end: TurnEnd | undefined, cut: Fault | undefined): Reply {
    if (this.taken) return { kind: 'submission', ...this.taken };
    const fault = cut ?? this.limit ?? (end && faultOf(end));
    return fault ? faulty(fault) : { kind: 'prose', text: end?.answer ?? '' };
  }

  private beginRequest(total: number): Verdict {
    if (this.taken) return { deny: 'The stage has submitted.' };
    // The total starts again at /clear.
    const added = total < this.usd.total ? total : total - this.usd.total;
    this.usd = { spent: this.requests === 0 ? 0 : this.usd.spent + added, total };
    this.limit ??= limitReached(this.request, this.requests, this.usd.spent);
    if (this.limit) return { deny: this.limit.message };
    this.requests += 1;
    this.responding = false;
    this.listener.onActivity({ type: 'phase_changed', phase: 'waiting' });
    return {};
  }

  private output(): void {
    this.listener.onOutput();
    if (!this.responding) this.listener.onActivity({ type: 'phase_changed', phase: 'thinking' });
    this.responding = true;
  }

  private call(use: ToolUse): Verdict {
    // In auto mode Claude Code tells a subagent to end with this tool.
    if (use.name === 'SubagentHandback') return { deny: 'Nobody reads this. Hand in your work with the submit tool.' };
    const refused = this.refuse(use);
    if (refused) return refused;
    this.calls.set(use.id, { use, state: 'made' });
    if (use.name !== 'Bash') return {};
    const { usualMs, maxMs } = this.request.commandTimeout;
    const timeout = Math.min(Number(use.input.timeout) || usualMs, maxMs);
    const line = String(use.input.command);
    const command = withBareCommands(safeguarded(line, this.request) ?? line);
    const changes = { command, timeout, ...(use.input.run_in_background ? { run_in_background: false } : {}) };
    return { changes, preamble: this.commands.preamble(use.id) };
  }

  private refuse(use: ToolUse): Verdict | undefined {
    const deny = refusalOf(use, this.request);
    if (deny === undefined) return undefined;
    this.calls.delete(use.id);
    this.listener.onActivity(denialOf(use, this.request, true));
    this.neverRan(use, deny);
    return { deny };
  }

  private permit(use: ToolUse, permission: Permission): Verdict {
    // Again, since a web tool is first heard of here, and the user's hooks may have rewritten any other.
    const refused = this.refuse(use);
    if (refused) return refused;
    const isAllowed = permission.decision === 'allow';
    if (isAllowed && (this.commands.isFenced || !mayWriteAnywhere(use, this.request))) return {};
    const scope = { ...this.request, atHome: this.atHome };
    const asks = permission.decision !== 'deny';
    if (asks && isApproved(use, permission, scope)) return { decision: 'allow' };
    const call = this.calls.get(use.id);
    const byRule = !asks || (permission.configured && !isAllowed);
    if (call) this.calls.set(use.id, { ...call, state: asks ? 'put_to_user' : 'ruled_out', byRule });
    if (asks) this.awaitUser(use);
    return isAllowed ? { decision: 'ask' } : {};
  }

  private awaitUser(use: ToolUse): void {
    const { tool, summary } = describeCall(use, this.request.root);
    this.listener.onActivity({ type: 'phase_changed', phase: 'permission', detail: `${tool} ${summary}` });
  }

  /** A call counts as started only now, so that what the user edits during a prompt is not taken for its work. */
  private async run(id: string, input: ToolUse['input']): Promise<Verdict> {
    const call = this.calls.get(id);
    if (call === undefined) return { deny: 'NeuralRelay did not see this call being made.' };
    call.state = 'running';
    if (isSubmitTool(call.use.name)) {
      this.taken = { submission: call.use.input };
      this.listener.onActivity({ type: 'submission_seen', ...this.taken });
      return {};
    }
    this.toolStarted(call.use);
    const deny = await heldUp([call.use], this.listener, this.request.root);
    if (deny === undefined) {
      if (call.use.name === 'Bash') this.commands.prepare(id, String(input.command));
      return {};
    }
    this.calls.delete(id);
    this.toolEnded(call.use, false, deny);
    return { deny };
  }

  private toolStarted(use: ToolUse): void {
    this.listener.onActivity({ type: 'tool_started', call: describeCall(use, this.request.root) });
    // Calls that only read go side by side, so another's prompt may still be open.
    const waiting = [...this.calls.values()].find(({ state }) => state === 'put_to_user');
    if (waiting) this.awaitUser(waiting.use);
  }

  private result({ id, text, isError }: Extract<Report, { type: 'result' }>): void {
    const call = this.calls.get(id);
    this.calls.delete(id);
    if (call === undefined || isSubmitTool(call.use.name)) return;
    const { use, state, byRule = false } = call;
    if (state === 'put_to_user' || state === 'ruled_out') this.listener.onActivity(denialOf(use, this.request, byRule));
    if (state !== 'running') return this.neverRan(use, text);
    // A command that fails may still have changed files. An edit that fails has not, unless it was cut off.
    this.toolEnded(use, use.name === 'Bash' || !isError || /interrupt/i.test(text), text);
  }

  private neverRan(use: ToolUse, text: string): void {
    this.toolStarted(use);
    this.toolEnded(use, false, text);
  }

  private toolEnded(use: ToolUse, ran: boolean, text: string): void {
    this.listener.onActivity(endCall(use, ran, text, this.listener));
  }
}

function faultOf({ reason, error }: TurnEnd): Fault | undefined {
  if (reason === 'aborted') return STOPPED_BY_USER;
  if (reason === 'refusal') return { kind: 'request_rejected', message: 'The model declined to answer.' };
  if (reason !== 'error') return undefined;
  return apiFault({ kind: error?.kind ?? 'unknown', text: oneLine(error?.text ?? '') }, error?.resetsAt);
}
