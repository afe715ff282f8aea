// Claude Code's hook for shell commands. Permission rules match only the start of a command, and the user's own allow
// rules would let a read-only stage write. It is called before a command, where its denial comes before both and its
// approval gives way to any deny or ask rule; and again where the client would otherwise prompt.
import { readFileSync } from 'node:fs';
import { rulingOn } from '../policy/approvals.ts';
import { commandRefusal, filesChangedBy } from '../policy/refusals.ts';
import { allowsAnyCommand } from '../policy/rules.ts';
import type { StageScope } from '../runner.ts';

interface Call {
  hook_event_name: string;
  tool_input: { command: string };
  /** Absent where one of the user's ask rules is the cause of the prompt. */
  permission_suggestions?: unknown[];
}

/** Undefined leaves the line to Claude Code. */
function beforeCommand({ tool_input: input }: Call, scope: StageScope): object | undefined {
  const reason = commandRefusal(input.command, scope);
  if (reason) return { permissionDecision: 'deny', permissionDecisionReason: reason };
  // An approval would skip the client's own checks, of dangerous commands and of the files that a line changes.
  if (allowsAnyCommand(scope.policy)) return undefined;
  const ruling = rulingOn(input.command, scope);
  if (!ruling.allowed) return undefined;
  return {
    permissionDecision: filesChangedBy(input.command).length > 0 ? undefined : 'allow',
    updatedInput: ruling.line === input.command ? undefined : { ...input, command: ruling.line },
  };
}

function atPrompt(
  { tool_input: input, permission_suggestions: suggestions }: Call,
  scope: StageScope,
): object | undefined {
  if (allowsAnyCommand(scope.policy)) return undefined;
  const ruling = rulingOn(input.command, scope);
  if (!ruling.allowed) return { decision: { behavior: 'deny', message: ruling.reason } };
  if (suggestions === undefined || filesChangedBy(input.command).length === 0) return undefined;
  return { decision: { behavior: 'allow', updatedInput: { ...input, command: ruling.line } } };
}

const call = JSON.parse(readFileSync(0, 'utf8')) as Call;
const decide = call.hook_event_name === 'PermissionRequest' ? atPrompt : beforeCommand;
const decision = decide(call, JSON.parse(process.env.NEURALRELAY_GUARD ?? '') as StageScope);
if (decision)
  process.stdout.write(JSON.stringify({ hookSpecificOutput: { hookEventName: call.hook_event_name, ...decision } }));
