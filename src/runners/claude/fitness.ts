// Whether a Claude Code, as its company has set it up, can keep a stage in bounds.
import type { PermissionLevel } from '../../protocol/plan.ts';
import { UserError } from '../../support/errors.ts';
import { type Fields, fieldsOf, listOf } from '../../support/loose.ts';
import { isOlder } from '../client.ts';
import { PREFIX_VARIABLE } from './fencing.ts';
import { SANDBOX } from './invocation.ts';

/** What a client says of itself before it is sent a message. */
export interface Profile {
  version: string;
  account: Fields;
  /** All that it has loaded: by source, and in effect. */
  settings: Fields;
  runsHooks: boolean;
}

export const NO_HOOKS =
  'Claude Code runs without hooks here, as under --bare or CLAUDE_CODE_SIMPLE, so no stage could be kept in bounds. Start it without those.';
/** The oldest that has passed the contract suite. Some before it miscount a resumed conversation's cost. */
const OLDEST = '2.1.290';

export function refuseOld(version: string): void {
  if (version && isOlder(version, OLDEST))
    throw new UserError(`Claude Code ${version} is too old: ${OLDEST} or later is needed. Run \`claude update\`.`);
}

export function checkFitness({ settings, runsHooks }: Profile, level: PermissionLevel): string {
  const why = managedObstacle(settings, level) ?? (runsHooks ? undefined : NO_HOOKS);
  if (why) throw new UserError(why);
  return 'they let a stage be kept in bounds';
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
