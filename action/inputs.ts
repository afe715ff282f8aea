import { UserError } from '../src/support/errors.ts';
import { oneLine } from '../src/support/text.ts';

export interface Order {
  /** The CLI's arguments. Each value is joined to its flag, so that none can pass for one. */
  args: string[];
  /** Goes to standard input, which takes more than an argument can. */
  task: string;
  /** Whether the backlog's entries are only to be listed. */
  listOnly: boolean;
  pr: boolean;
}

export function input(name: string): string {
  return process.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`]?.trim() ?? '';
}

function flags(...names: string[]): string[] {
  return names.filter(input).map((name) => `--${name}=${input(name)}`);
}

/** `verify` and `comment` each take a step, and indeed a job, to themselves. */
export function refuseBeside(own: 'verify' | 'comment'): void {
  if (own === 'verify' && input(own).toLowerCase() !== 'true')
    throw new UserError(`verify: expected true or false, got "${oneLine(input(own), 40)}".`);
  const other = ['task', 'issue', 'backlog', 'comment'].find((name) => name !== own && input(name));
  if (other) throw new UserError(`\`${other}\` cannot be given with \`${own}\`. Give it a job of its own.`);
}

export function readOrder(): Order {
  const task = input('task');
  const backlog = input('backlog');
  const pr = input('pr').toLowerCase();
  if (pr !== 'true' && pr !== 'false') throw new UserError(`pr: expected true or false, got "${oneLine(pr, 40)}".`);

  if (backlog === '') {
    if (input('only')) throw new UserError('`only` names an entry of a backlog. Give `backlog` too.');
    if (!task && !input('issue'))
      throw new UserError('There is nothing to do. Give `task`, `issue`, `backlog` or `verify`.');
    const options = flags('issue', 'pipeline', 'permissions', 'budget');
    const args = ['start', '--worktree', ...options, ...(task ? ['--task-file=-'] : [])];
    return { args, task, listOnly: false, pr: pr === 'true' };
  }
  const misplaced = ['task', 'issue', 'pipeline', 'permissions'].find(input);
  if (misplaced)
    throw new UserError(`\`${misplaced}\` cannot be given with \`backlog\`. Put it in the file's entries.`);
  const args = ['batch', ...flags('only', 'budget'), '--', backlog];
  return { args, task, listOnly: !input('only'), pr: pr === 'true' };
}
