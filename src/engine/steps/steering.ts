// A note reaches an agent at work as one more message, so every runner can carry it. The message under way is ended first.
import { currentStage, hasUntoldNews } from '../../chain/queries.ts';
import { STEERED } from '../../protocol/conversation.ts';
import { faulty } from '../../runners/faults.ts';
import type { Ending } from '../../runners/runner.ts';
import type { Engine } from '../engine.ts';
import { takeNotes } from '../tell.ts';

const POLL_MS = 100;

export async function withSteering(engine: Engine, send: (signal: AbortSignal) => Promise<Ending>): Promise<Ending> {
  const steer = new AbortController();
  let failure: { error: unknown } | undefined;
  const poll = setInterval(() => {
    try {
      takeNotes(engine);
    } catch (error) {
      failure ??= { error };
    }
    // A command that is cut off, such as an install, may leave the project broken.
    const isBusy = engine.run.unobserved?.some(({ endedAt }) => endedAt === undefined);
    if (failure || (hasUntoldNews(currentStage(engine.run)) && !isBusy)) steer.abort();
  }, POLL_MS);
  const ending = await send(AbortSignal.any([engine.signal, steer.signal])).finally(() => clearInterval(poll));
  if (failure) throw failure.error;
  const wasSteered = steer.signal.aborted && !engine.signal.aborted;
  const isCutOff = ending.reply.kind === 'fault' && ending.reply.fault.kind === 'stopped';
  return wasSteered && isCutOff ? { ...ending, reply: faulty(STEERED) } : ending;
}
