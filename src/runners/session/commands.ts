// A stage's commands are the session's children and not ours. So each begins with a line that sources a file of ours,
// which gives it the environment, the mark and the fence that a child of ours would have.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { canFence } from '../../processes/fencing.ts';
import { ownIdentity } from '../../processes/identity.ts';
import { MARKS_VARIABLE, newLaunchMark } from '../../processes/marks.ts';
import { platform } from '../../processes/platforms/current.ts';
import { Tracker } from '../../processes/tracker.ts';
import { ensureWatchdog } from '../../processes/watchdog.ts';
import { environmentAt } from '../../project/copy/environment.ts';
import { digest } from '../../support/digest.ts';
import { discard } from '../../support/folders.ts';
import { fenceAround } from '../fence/fence.ts';
import { execFenced, singleQuoted, WITHHOLD } from '../fence/script.ts';
import type { AgentRequest } from '../runner.ts';

export interface StageCommands {
  isFenced: boolean;
  /** The first line of a call's command. */
  preamble(id: string): string;
  /** Writes the call's file, once it is settled what the rest of the command is. */
  prepare(id: string, line: string): void;
  /** Ends all that they left running. */
  end(): Promise<void>;
}

export async function stageCommands(request: AgentRequest, env: NodeJS.ProcessEnv): Promise<StageCommands> {
  const fence = await fenceAround(request, env);
  const folder = `${request.transcriptFile}.sh`;
  const fileOf = (id: string): string => join(folder, digest(id).slice(0, 8));
  const mark = newLaunchMark(ownIdentity());
  const tracker = new Tracker(platform, mark, platform.now());
  ensureWatchdog();
  const moved = Object.entries(environmentAt(request.root, env))
    .filter(([name, value]) => value !== env[name] && /^\w+$/.test(name))
    .map(([name, value]) => singleQuoted(`${name}=${value}`));
  const path = request.programs ? `PATH=${singleQuoted(request.programs)}:$PATH\n` : '';
  const setUp = `${WITHHOLD}\nexport ${MARKS_VARIABLE}="\${${MARKS_VARIABLE}:+$${MARKS_VARIABLE},}${mark}" ${moved.join(' ')}\n${path}`;
  return {
    isFenced: fence !== undefined && canFence(env),
    preamble: (id) => `. ${singleQuoted(fileOf(id))}\n`,
    prepare(id, line) {
      // Where there is no ripgrep, the client gives its shell a function of that name.
      const shell = `"\${BASH:-zsh}" -c "$(typeset -f rg)"${singleQuoted(`\n${line}`)}`;
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(fileOf(id), setUp + execFenced(fence, shell));
    },
    async end() {
      await Promise.allSettled([tracker.killAll(), discard(folder)]);
    },
  };
}
