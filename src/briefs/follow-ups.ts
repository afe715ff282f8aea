// Every message of a conversation but its brief. What the user has said comes before it.
import type { FaultKind, Message } from '../protocol/conversation.ts';
import { fenced, headed } from './markup.ts';
import type { MessagePart } from './message.ts';

const ADVICE: Partial<Record<FaultKind, string>> = {
  no_progress: 'Making them again will not help. Try another way, or submit `blocked` and say what stands in the way.',
  stalled: 'If a command caused it, do not run that command in the same way again.',
};

/** `unanswered` is the repair or answer that a fault cut off, which the agent may never have seen. */
export function followUp(message: Message, unanswered: Message | null): MessagePart[] {
  const wasCutOff = 'fault' in message || message.kind === 'note';
  return [...wording(message), ...(wasCutOff && unanswered !== null ? wording(unanswered) : [])];
}

/** What follows the brief in a new conversation that takes over. `files` are those that the stage has changed. */
export function takeOver(message: Message, state: { files: string[]; unanswered: Message | null }): MessagePart[] {
  const problems = state.unanswered?.kind === 'repair' ? state.unanswered.problems : [];
  const begun = state.files.length > 0 || problems.length > 0 || message.kind === 'restart';
  return [
    begun &&
      headed(
        'You are taking over',
        `An earlier agent began this stage and could not finish. ${'fault' in message ? message.fault.message : ''}`,
        state.files.length > 0 &&
          `Its edits are in the tree and in the change above. Check and finish them:\n${fenced(state.files.join('\n'))}`,
      ),
    problems.length > 0 && `Its submission was sent back for:\n${fenced(problems.join('\n'))}`,
  ];
}

function wording(message: Message): MessagePart[] {
  switch (message.kind) {
    case 'repair': {
      const problems = fenced(message.problems.map((problem, at) => `${at + 1}. ${problem}`).join('\n'));
      return [
        `Your submission was not accepted. Put each of these right, then submit it again, whole.\n${problems}`,
        message.problems.some((problem) => /^(test|check)_/.test(problem)) &&
          'Fix the code, or restore the test. Only where the test itself is wrong, or the task changes what it should expect, change it and declare that in `test_changes`.',
      ];
    }
    case 'answer':
      return [
        message.allowed.length > 0 && `You may now run: ${message.allowed.join(', ')}`,
        'Go on, and submit when you are done.',
      ];
    case 'revise':
      return ['Act on that, then submit again, whole.'];
    case 'note':
      return [
        'Your edits are still in the tree. Go on with that in mind, then submit, whole, even if you have before.',
      ];
    case 'wrap_up':
      return [
        `${message.fault.message} Do no more work. Submit your handoff now for what is done, and say plainly in it what is not.`,
      ];
    case 'continue':
    case 'restart':
      return [
        `You were cut off. ${message.fault.message} ${ADVICE[message.fault.kind] ?? 'Your edits are still in the tree. Go on from where you were.'}`,
      ];
    case 'brief':
      throw new Error('A brief is not a follow-up.');
  }
}
