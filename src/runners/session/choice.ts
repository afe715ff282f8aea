// Which of the two Claude runners a run gets, where the user has not said.
import type { RunnerName, Stage } from '../../protocol/plan.ts';

export interface Surroundings {
  /** Whether the command came from a Claude Code session that can run stages. */
  inSession: boolean;
  /** Whether a `claude` that we started would have no login. Asked only where it matters. */
  childLacksLogin(): Promise<boolean>;
}

export interface Swap {
  from: RunnerName;
  to: RunnerName;
  /** For the user. */
  why: string;
}

const TO_SESSION: Swap = {
  from: 'claude',
  to: 'session',
  why: 'A separate Claude Code would have no login here, so the stages run as subagents of this session (--runner session).',
};

const TO_CLAUDE: Swap = {
  from: 'session',
  to: 'claude',
  why: 'The stages ran as subagents of a Claude Code session, and there is none here. They go on in a Claude Code of their own, with no permission prompts (--runner claude).',
};

export async function swapAtStart(stages: readonly Stage[], here: Surroundings): Promise<Swap | undefined> {
  const wantsChild = stages.some(({ runner }) => runner === 'claude');
  return here.inSession && wantsChild && (await here.childLacksLogin()) ? TO_SESSION : undefined;
}

/** A new run that names `session` outside one is refused, but a run that has begun is not left stranded. */
export async function swapAtResume(stages: readonly Stage[], here: Surroundings): Promise<Swap | undefined> {
  return !here.inSession && stages.some(({ runner }) => runner === 'session') ? TO_CLAUDE : swapAtStart(stages, here);
}
