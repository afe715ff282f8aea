// What a stage may not do, at any level and on any runner, whatever the user would answer at a prompt.
import { resolve } from 'node:path';
import { pathWithin } from '../../project/paths.ts';
import { type Command, commandsIn, isFlag, programName, readLine } from '../../project/shell/commands.ts';
import { leavesOf } from '../../project/shell/leaves.ts';
import { gitWrite, onlyReads, redirectedTo } from '../../project/shell/read-only.ts';
import { EDIT_TOOLS } from '../../protocol/roles.ts';
import type { StageScope, ToolUse } from '../runner.ts';
import { mayEditAt, strayPath, writtenByCode } from './bounds.ts';
import { installBy } from './installs.ts';
import { asRule, coversCall, coversCommand, targetOf } from './rules.ts';

const CHANGES_ITS_OPERANDS = ['rm', 'rmdir', 'mv', 'tee', 'touch', 'truncate', 'mkdir', 'chmod'];
const CHANGES_ITS_LAST = ['cp', 'ln'];
const OTHER_INSTALLS = /^((uv )?pip3? (un)?install|npm ci|go (get|install|mod tidy)|cargo (add|remove|rm|install))\b/;
const ACTIVATION = /^(source|\.) \.?venv\/bin\/activate$/;

/** Why a call may not run, in words for the agent; undefined where nothing forbids it. */
export function refusalOf(use: ToolUse, scope: StageScope): string | undefined {
  const { root, policy } = scope;
  if (use.name === 'Bash') return commandRefusal(String(use.input.command), scope);
  const rule = policy.deniedUses.find((denied) => coversCall(denied, use, root));
  if (rule) return ruledOut(rule);
  if (!EDIT_TOOLS.includes(use.name)) return undefined;
  if (!policy.writes) return 'This stage only reads.';
  const target = targetOf(use.input) ?? '';
  if (!mayEditAt(target, scope)) return `Edit only files inside ${root}.`;
  return protection([target], scope);
}

/** `folder` is where the line begins. */
export function commandRefusal(line: string, scope: StageScope, folder = '.'): string | undefined {
  const { commands, sure } = readLine(line);
  const reasons = commands.flatMap(
    (command) => objectionTo(command, scope) ?? strayWrite(command, scope, folder) ?? [],
  );
  if (!sure && !scope.policy.writes) reasons.push('This stage only reads. Write it as plain commands.');
  const changed = commands.flatMap((command) =>
    changedBy(command).map((path) => resolve(scope.root, folder, ...command.moves, path)),
  );
  return reasons[0] ?? protection([...filesChangedBy(line), ...changed], scope);
}

/** Those that the line itself names, as it names them. */
export function filesChangedBy(line: string): string[] {
  return commandsIn(line).flatMap(changedBy);
}

function changedBy(command: Command): string[] {
  return [...changedOperands(command), ...redirectedTo(command)];
}

function strayWrite(command: Command, scope: StageScope, folder: string): string | undefined {
  const operands = changedOperands(command).filter((word) => !isFlag(word));
  // The first operand of sed is its script.
  const files = programName(command.words[0]) === 'sed' ? operands.slice(1) : operands;
  const paths = [...files, ...redirectedTo(command), ...writtenByCode(command)];
  const stray = strayPath(paths, resolve(scope.root, folder, ...command.moves), scope);
  return stray && `${stray} is not yours to change. Stay inside ${scope.root}.`;
}

function objectionTo(command: Command, scope: StageScope): string | undefined {
  const { deniedUses, writes } = scope.policy;
  const rule = deniedUses.find((denied) => spellingsOf(command, scope.root).some((one) => coversCommand(denied, one)));
  if (rule) return ruledOut(rule);
  const subcommand = gitWrite(command);
  if (subcommand !== undefined) {
    return `git ${subcommand} is not allowed: the commits, index and stash are the user's. Edit, move or delete the files themselves.`;
  }
  if (installsOnBoth(command, scope.root))
    return 'Run it without `both`, which is for tests and snippets. The base is given the packages that you install.';
  if (writes || onlyReads(command)) return undefined;
  if (runsCheck(command, scope) && redirectedTo(command).length === 0) return undefined;
  return "This stage only reads. It may run read-only commands and the project's checks.";
}

function installsOnBoth(command: Command, root: string): boolean {
  const leaves = command.lead.includes('both') ? leavesOf(command, root) : [];
  return leaves.some(
    (leaf) => leaf.script === undefined && (installBy(leaf, root) || OTHER_INSTALLS.test(leaf.words.join(' '))),
  );
}

/** A rule against `npx tsc` or `pnpm run lint` also holds for `pnpm exec tsc` or `pnpm lint`. */
function spellingsOf(command: Command, root: string): string[] {
  const tools = leavesOf(command, root).filter(({ script }) => script === undefined);
  const lead = command.lead.filter((word) => word !== 'both');
  const forms = [command.words, command.words.toSpliced(1, 0, 'run'), [...lead, ...command.words]];
  return [...forms, ...tools.flatMap(({ words }) => [words, ['npx', ...words]])].map((words) => words.join(' '));
}

/** Whether it starts as a check does, or comes down to the same programs, perhaps with more arguments. */
export function runsCheck(command: Command, { root, policy }: StageScope): boolean {
  const line = command.words.join(' ');
  if (policy.checkCommands.some((check) => coversCommand(asRule(check), line))) return true;
  if (ACTIVATION.test(line)) return true;
  const programsOf = (one: Command): string[] => leavesOf(one, root).map(({ words }) => `${words.join(' ')} `);
  const programs = programsOf(command);
  return policy.checkCommands.some((check) => {
    const expected = commandsIn(check).flatMap(programsOf);
    const isAlike = expected.every((start, at) => programs[at]?.startsWith(start));
    return isAlike && expected.length > 0 && expected.length === programs.length;
  });
}

function ruledOut(rule: string): string {
  return `Your agent file forbids ${rule}.`;
}

function changedOperands({ words: [first = '', ...operands] }: Command): string[] {
  const program = programName(first);
  const editsInPlace = program === 'sed' && operands.some((word) => /^(-\w*i|--in-place)/.test(word));
  if (editsInPlace || CHANGES_ITS_OPERANDS.includes(program)) return operands;
  return CHANGES_ITS_LAST.includes(program) ? operands.slice(-1) : [];
}

function protection(targets: string[], { root, policy }: StageScope): string | undefined {
  // Most file systems of macOS and Windows ignore case.
  const paths = targets.map((target) => `${pathWithin(root, target)}/`.toLowerCase());
  const kept = policy.protectedPaths.find((entry) =>
    paths.some((path) => path.startsWith(entry.toLowerCase().replace(/\/?$/, '/'))),
  );
  return kept && `${kept} is not yours to change.`;
}
