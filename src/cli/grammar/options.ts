// What several commands take.
import { Option } from 'commander';
import { PERMISSION_LEVELS, RUNNERS } from '../../protocol/plan.ts';
import { UserError } from '../../support/errors.ts';

/** Takes the exit code of a command that has more than one. */
export type Done = (exitCode: number) => void;

export const ID_OPERAND = ['[id]', 'a run id, or the start of one (default: the latest)'] as const;
export const JSON_FLAG = ['--json', 'print one JSON document'] as const;
export const BASE_FLAG = ['--base <branch>', 'with --pr: start from this branch on GitHub, and propose to it'] as const;

/** The parser of a flag that may be given several times. */
export function repeated(one: string, earlier: string[] = []): string[] {
  return [...earlier, one];
}

export function runnerOption(description: string): Option {
  return new Option('--runner <name>', description).choices(RUNNERS);
}

export function allowOption(): Option {
  return new Option('--allow <rule>', 'let agents run a command; repeatable').argParser((rule, rules?: string[]) => {
    if (rule.trim() === '') throw new UserError('--allow needs a command, such as --allow "npm run e2e".');
    return repeated(rule, rules);
  });
}

export function permissionsOption(): Option {
  return new Option('--permissions <level>', 'which commands agents may run').choices(PERMISSION_LEVELS);
}
