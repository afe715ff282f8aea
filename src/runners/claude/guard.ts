// Answers Claude Code's hooks. Permission rules match only the start of a command, and the user's own allow rules would
// let a stage write anywhere. A hook is called before each tool call, where its denial comes before both and its
// approval gives way to any deny or ask rule; and again where the client would otherwise prompt.
import { lineOnlyReads } from '../../project/shell/read-only.ts';
import { rulingOn, withBareCommands } from '../policy/approvals.ts';
import { filesChangedBy, refusalOf } from '../policy/refusals.ts';
import { allowsAnyCommand } from '../policy/rules.ts';
import type { Listener, StageScope, ToolUse } from '../runner.ts';
import { heldUp } from '../tool-calls.ts';
import { isMcp } from './invocation.ts';
import type { HookCall } from './stream-types.ts';

/** Never rejects, since Claude Code runs a call whose hook has failed. */
export async function answerHook(call: HookCall, scope: StageScope, listener: Listener): Promise<object> {
  const { hook_event_name: hookEventName, tool_use_id: id = '', tool_name: name, tool_input: input } = call;
  const use = { id, name, input };
  const prompts = hookEventName === 'PermissionRequest';
  let decision: object | undefined;
  try {
    decision = prompts ? atPrompt(use, call, scope) : await beforeCall(use, scope, listener);
  } catch {
    decision = (prompts ? deniedAtPrompt : denied)('NeuralRelay could not judge this call.');
  }
  return decision ? { hookSpecificOutput: { hookEventName, ...decision } } : {};
}

/** Undefined leaves the call to Claude Code. */
async function beforeCall(use: ToolUse, scope: StageScope, listener: Listener): Promise<object | undefined> {
  // A company's servers start whatever we ask, and its settings can switch off the rule against them.
  if (isMcp(use.name) && !scope.policy.tools.some(isMcp)) return denied('This stage has no MCP tools.');
  const reason = refusalOf(use, scope) ?? (await heldUp([use], listener, scope.root));
  if (reason) return denied(reason);
  if (use.name !== 'Bash') return undefined;
  const line = String(use.input.command);
  const ruling = rulingOn(line, scope);
  // The user's allow rules are for when they watch. A line that only reads is left to the client's list, and to them.
  if (!ruling.allowed && scope.policy.level !== 'sandbox' && !lineOnlyReads(line)) return denied(ruling.reason);
  // An approval would skip the client's own checks, of dangerous commands and of the files that a line changes.
  const approves = ruling.allowed && !allowsAnyCommand(scope.policy) && filesChangedBy(line).length === 0;
  const command = withBareCommands(ruling.allowed ? ruling.line : line);
  const updatedInput = command === line ? undefined : { ...use.input, command };
  return approves || updatedInput ? { permissionDecision: approves ? 'allow' : undefined, updatedInput } : undefined;
}

function atPrompt({ name, input }: ToolUse, call: HookCall, scope: StageScope): object | undefined {
  if (name !== 'Bash' || allowsAnyCommand(scope.policy)) return undefined;
  const line = String(input.command);
  const ruling = rulingOn(line, scope);
  if (!ruling.allowed) return deniedAtPrompt(ruling.reason);
  if (call.permission_suggestions === undefined || filesChangedBy(line).length === 0) return undefined;
  return { decision: { behavior: 'allow', updatedInput: { ...input, command: ruling.line } } };
}

function denied(reason: string): object {
  return { permissionDecision: 'deny', permissionDecisionReason: reason };
}

function deniedAtPrompt(message: string): object {
  return { decision: { behavior: 'deny', message } };
}
