import { basename, resolve } from 'node:path';
import type { Words } from '../../project/shell/arguments.ts';
import { expandedSteps, packageScriptOf, stepsIn } from '../../project/shell/steps.ts';
import type { Check } from '../../protocol/plan.ts';
import { runnerCallOf } from './runner-calls.ts';
import { memberScripts } from './task-runners/members.ts';

// Each of these runs whatever it is given, so a prefix must go on to say what that is.
const RUNS_ANYTHING =
  /^(node|tsx|deno|bun|bunx|npx|npm|pnpm|yarn|python[\d.]*|py|uvx?|poetry|pdm|pipenv|hatch|ruby|bundle|perl|php|composer|java|dotnet|go|cargo|make|just|(ba|z|da)?sh|env|sudo|xargs|timeout|docker|git|run|run-script|exec|dlx|x|compose|tool|workspaces?)$/;
const SHELL_WORDS = new Set(['cd', 'export', 'set', 'source', '.', 'eval', 'exit', 'true', 'echo', 'fi', 'done']);
/** That a check begins by installing must not let any new package run its scripts. */
const INSTALLS = /^(npm|pnpm|yarn|bun|uv|poetry) (install|i|add|sync)( |$)/;
const PLAIN_WORD = /^[\w@%+=:,./-]+$/;

/** The command prefixes that let an agent run a check, and its test runner on one file. */
export function commandsOf(check: Check, root: string): string[] {
  const folder = resolve(root, check.cwd);
  const written = stepsIn(check.run).flatMap((step) => [plainPart(step), ...spellingsOf(step)]);
  // In a monorepo the runners are named by the packages' scripts, not the root's.
  const scripts = stepsIn(check.run).flatMap((step) => packageScriptOf(step) ?? []);
  const runners = [...expandedSteps(check.run, folder), ...memberScripts(scripts, folder).flatMap(({ steps }) => steps)]
    .flatMap((step) => runnerCallOf(step) ?? [])
    .flatMap(({ prefix }) => [prefix, ...synonymsOf(prefix)]);
  const prefixes = [...written, ...runners].filter(namesItsWork).map((words) => words.join(' '));
  return [...new Set(prefixes)].filter((prefix) => !prefixes.some((other) => prefix.startsWith(`${other} `)));
}

/** The whole step; or, if it has quotes or variables, the words before its flags, whose values name no work. */
function plainPart(step: Words): Words {
  if (step.every((word) => PLAIN_WORD.test(word))) return step;
  const end = step.findIndex((word) => word.startsWith('-') || !PLAIN_WORD.test(word));
  return step.slice(0, end);
}

function spellingsOf(step: Words): Words[] {
  const [manager = '', ...args] = step;
  const script = packageScriptOf(step);
  const isPlainCall = args[0] === script || (args[0] === 'run' && args[1] === script);
  if (script === undefined || !isPlainCall || (args[0] !== 'run' && script !== 'test')) return [];
  const long = [manager, 'run', script];
  return script === 'test' ? [[manager, 'test'], long] : [long];
}

function synonymsOf(prefix: Words): Words[] {
  if (prefix[0] === 'node') return [['node', '--test']];
  const isPlainPytest = /^(python3? -m )?pytest$/.test(prefix.join(' '));
  return isPlainPytest ? [['pytest'], ['python', '-m', 'pytest'], ['python3', '-m', 'pytest']] : [];
}

function namesItsWork(words: Words): boolean {
  if (SHELL_WORDS.has(words[0] ?? '') || !words.every((word) => PLAIN_WORD.test(word))) return false;
  if (INSTALLS.test(words.join(' '))) return false;
  const last = words.at(-1);
  if (last === '--test') return true;
  const named = words.findLast((word) => !word.startsWith('-'));
  return named !== undefined && !RUNS_ANYTHING.test(basename(named)) && !/^(-c|-e|-m|--eval)$/.test(last ?? '');
}
