import type { CommandLine } from '../command-line.ts';

/** Claude Code shows no more than 10,000 characters of a hook's message, and the user must see all of a draft. */
export const LONGEST_DRAFT = 9000;
/** The others widen what agents may do, or take the task from somewhere that the user is not shown. */
export const CLAUDES_FLAGS = ['--attach', '--worktree', '--pr', '--budget', '--pipeline', '--model'];

const HOW_TO_DRAFT = `NeuralRelay's agents see the repository, but not this conversation. Write them a task that stands by itself: the goal, the decisions made, the constraints, what was ruled out, the files that matter, and how to tell that it is done. Add nothing that was not agreed. Keep it under 6,000 characters. End your reply with it, in this form:
\`\`\`\`neuralrelay start
the task
\`\`\`\`
On the first line, add --attach "PATH" for each file outside the repository that they need. Only if the user asked for it, put quick or plan for start, or add ${CLAUDES_FLAGS.slice(1).join(', ')}. A pasted image goes along if the task names it, as [Image #1].
Do not do the task, run neuralrelay or ask for approval: NeuralRelay shows the draft, and only the user can start it. If they want it changed, reply with the whole block again.`;

export const DRAFT_NOW = `NeuralRelay's hook asks you to draft the task of this command. It keeps the flags that the user typed. If the conversation does not say what to build, ask.\n${HOW_TO_DRAFT}`;
export const DRAFT_IF_ASKED = `To change or add to a run that has begun or finished, draft nothing: tell the user to type /neuralrelay tell and the words. The rest applies only if they want new work handed to NeuralRelay.\n${HOW_TO_DRAFT}`;
export const NOT_FROM_A_SHELL = `Nothing was run: this would set paid agents to work, and only the user can do that. Do not try another way. Tell them the /neuralrelay command to type, or for a new task that they asked for, draft it.\n${HOW_TO_DRAFT}`;

export function draftText({ path, flags, operands }: CommandLine, code: string): string {
  return [
    'NeuralRelay has this draft. Nothing has started.',
    '',
    `Command: ${[...path, ...flags].join(' ')}`,
    'Task:',
    // The bar keeps a line of the task from passing for one of ours.
    operands.join(' ').replace(/^/gm, '│ '),
    '',
    `To start it, type /neuralrelay go ${code}`,
    'To change it, tell Claude. /neuralrelay drop discards it.',
  ].join('\n');
}
