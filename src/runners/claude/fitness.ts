// Whether a Claude Code, as its company has set it up, can keep a stage in bounds.
import type { PermissionLevel } from '../../protocol/plan.ts';
import { UserError } from '../../support/errors.ts';
import { type Fields, fieldsOf, listOf, textOf } from '../../support/loose.ts';
import { oneLine } from '../../support/text.ts';
import { messageIn } from '../client.ts';
import { askClaude } from './client.ts';
import { PREFIX_VARIABLE } from './fencing.ts';
import { AS_STREAM, NO_MCP, SANDBOX } from './invocation.ts';
import type { ClientEvent } from './stream-types.ts';

interface Subject {
  env: NodeJS.ProcessEnv;
  cwd: string;
  level: PermissionLevel;
}

/** Where a company has a managed-mcp.json, the client exits with these words rather than leave its servers out. */
export const MCP_IS_MANAGED = /--strict-mcp-config when an enterprise MCP config/;

export const NO_HOOKS =
  'Claude Code runs without hooks here, as under --bare or CLAUDE_CODE_SIMPLE, so no stage could be kept in bounds. Start it without those.';
/** The oldest that has passed the contract suite. Some before it miscount a resumed conversation's cost. */
const OLDEST = '2.1.290';

/** Why no message may be sent, from the client's answers to `initialize` and `get_settings`. */
export async function unfitness(
  greeting: Fields,
  settings: Fields,
  { env, cwd, level }: Subject,
): Promise<string | undefined> {
  // Only older clients leave it out of their greeting.
  const said = textOf(greeting.claude_code_version) || (await askClaude(['--version'], env, cwd)).stdout;
  const version = /\d+\.\d+\.\d+/.exec(said)?.[0] ?? '0';
  if (version.localeCompare(OLDEST, 'en', { numeric: true }) < 0)
    return `Claude Code ${version} is too old: ${OLDEST} or later is needed. Run \`claude update\`.`;
  return greeting.hooks_applied === false ? NO_HOOKS : managedObstacle(settings, level);
}

function managedObstacle(settings: Fields, level: PermissionLevel): string | undefined {
  const sources = listOf(settings.sources).map(fieldsOf);
  const managed = fieldsOf(sources.find(({ source }) => source === 'policySettings')?.settings);
  const [env, sandbox] = [fieldsOf(managed.env), fieldsOf(managed.sandbox)];
  const sets = (what: string, effect: string, remedy = 'Ask whoever manages them'): string =>
    `Claude Code's managed settings set ${what}, so ${effect}. ${remedy}.`;
  const checks = 'Choose `permissions: checks`';
  if (PREFIX_VARIABLE in env) return sets(PREFIX_VARIABLE, "a stage's commands could not be fenced");
  if (/^(1|true|yes|on)$/i.test(String(env.CLAUDE_CODE_SIMPLE)))
    return sets('CLAUDE_CODE_SIMPLE', 'no hook would keep a stage in bounds');
  if (level === 'shell')
    return managed.allowManagedPermissionRulesOnly
      ? sets('allowManagedPermissionRulesOnly', '`permissions: shell` could allow no command', checks)
      : undefined;
  const [overruled] = Object.entries(SANDBOX).find(([key, ours]) => sandbox[key] === !ours) ?? [];
  if (level === 'sandbox' && overruled) return sets(`sandbox.${overruled}`, 'a stage could not be sandboxed', checks);
  const isSandboxed = level === 'sandbox' || fieldsOf(fieldsOf(settings.effective).sandbox).enabled;
  if (isSandboxed && fieldsOf(sandbox.filesystem).disabled)
    return sets('sandbox.filesystem.disabled', 'a command could write outside the project');
  return undefined;
}

/** Asks what a stage asks before its first message, and sends none. */
export async function checkFitness(env: NodeJS.ProcessEnv, cwd: string, level: PermissionLevel): Promise<void> {
  const questions = [
    { subtype: 'initialize', hooks: { Stop: [{ hookCallbackIds: ['Stop'] }] } },
    { subtype: 'get_settings' },
  ];
  const lines = questions.map((request) =>
    JSON.stringify({ type: 'control_request', request_id: request.subtype, request }),
  );
  const args = [...AS_STREAM, '--no-session-persistence', '--settings', '{"disableAllHooks":true}'];
  let answer = await askClaude([...args, NO_MCP], env, cwd, `${lines.join('\n')}\n`);
  if (MCP_IS_MANAGED.test(answer.stderr)) answer = await askClaude(args, env, cwd, `${lines.join('\n')}\n`);
  const events = answer.stdout.split('\n').map((line) => messageIn(line) as ClientEvent | undefined);
  const answers = events.flatMap((event) => (event?.type === 'control_response' ? event.response : []));
  const [greeting, settings] = questions.map(({ subtype }) => answers.find((one) => one.request_id === subtype));
  if (!greeting)
    throw new UserError(`Claude Code does not start: ${oneLine(answer.stderr, 300) || 'it said nothing.'}`);
  const why = await unfitness(fieldsOf(greeting.response), fieldsOf(settings?.response), { env, cwd, level });
  if (why) throw new UserError(why);
}
