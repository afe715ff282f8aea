// Every message of a conversation but its brief.
import type { FaultKind, Message } from '../protocol/conversation.ts';
import { fenced, headed, joinSections } from './markup.ts';

const ADVICE: Partial<Record<FaultKind, string>> = {
  no_progress: 'Making them again will not help. Try another way, or submit `blocked` and say what stands in the way.',
  stalled: 'If a command caused it, do not run that command in the same way again.',
};

/** `unanswered` is the repair or answer that a fault cut off, which the agent may never have seen. */
export function followUp(message: Message, unanswered: Message | null): string {
  const again = unanswered !== null && wording(unanswered);
  return joinSections([wording(message), 'fault' in message && again]);
}

/** For a new conversation that takes over from one that failed. `files` are those that the stage has changed. */
export function takeOver(
  brief: string,
  message: Message,
  state: { files: string[]; unanswered: Message | null },
): string {
  const problems = state.unanswered?.kind === 'repair' ? state.unanswered.problems : [];
  const begun = state.files.length > 0 || problems.length > 0 || message.kind === 'restart';
  return joinSections([
    brief.trimEnd(),
    begun &&
      headed(
        'You are taking over',
        `An earlier agent began this stage and could not finish. ${'fault' in message ? message.fault.message : ''}`,
        state.files.length > 0 &&
          `Its edits are in the tree and in the change above. Check and finish them:\n${fenced(state.files.join('\n'))}`,
        problems.length > 0 && `Its submission was sent back for:\n${fenced(problems.join('\n'))}`,
      ),
  ]);
}

function wording(message: Message): string {
  switch (message.kind) {
    case 'repair':
      return [
        'Your submission was not accepted. Put each of these right, then submit it again, whole.',
        fenced(message.problems.map((problem, at) => `${at + 1}. ${problem}`).join('\n')),
        message.problems.some((problem) => /^(test|check)_/.test(problem)) &&
          'Fix the code, or restore the test. Only where the test itself is wrong, or the task changes what it should expect, change it and declare that in `test_changes`.',
      ]
        .filter(Boolean)
        .join('\n');
    case 'answer':
      return [
        message.text !== undefined && `The user answers: ${message.text}`,
        message.allowed.length > 0 && `You may now run: ${message.allowed.join(', ')}`,
        'Go on, and submit when you are done.',
      ]
        .filter(Boolean)
        .join('\n\n');
    case 'revise':
      return `The user read your handoff and sent it back: ${message.text}\n\nAct on that, then submit again, whole.`;
    case 'wrap_up':
      return `${message.fault.message} Do no more work. Submit your handoff now for what is done, and say plainly in it what is not.`;
    case 'continue':
    case 'restart':
      return `You were cut off. ${message.fault.message} ${ADVICE[message.fault.kind] ?? 'Your edits are still in the tree. Go on from where you were.'}`;
    case 'brief':
      throw new Error('A brief is not a follow-up.');
  }
}
