// Gives an agent the `both` command for the length of one message, and fills a copy for each call of it.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { readMeasurement } from '../../chain/files.ts';
import { fillWithBase } from '../../evidence/both/base-copy.ts';
import { type Answer, QUESTIONS, type Question, TOUCH_MS } from '../../evidence/both/exchange.ts';
import { removeIfKilled } from '../../processes/watchdog.ts';
import { newScratchFolder } from '../../project/copy/places.ts';
import { openScratchCopy } from '../../project/copy/scratch-copy.ts';
import { namesIn } from '../../project/paths.ts';
import { singleQuoted } from '../../runners/fence/script.ts';
import type { AgentRequest } from '../../runners/runner.ts';
import { errorMessage, orUndefined } from '../../support/errors.ts';
import { discard } from '../../support/folders.ts';
import { programFile } from '../../support/package-files.ts';
import type { Engine } from '../engine.ts';

const POLL_MS = 50;

export async function withBoth<T>(
  { run, repository, folder }: Engine,
  request: AgentRequest,
  send: (request: AgentRequest) => Promise<T>,
): Promise<T> {
  const { baseline, plan } = run;
  if (baseline === null) return send(request);
  const { file } = baseline;
  const copy = await openScratchCopy(repository, false);
  // The agent's commands can write the copy's folder. So what is on the client's PATH lies in another.
  const [place, programs] = [dirname(copy.top), await newScratchFolder(repository.treeRoot)];
  const questions = join(place, QUESTIONS);
  const ended = new AbortController();
  const { signal } = ended;

  async function answerTo(id: string): Promise<Answer> {
    const question = JSON.parse(readFileSync(join(questions, id), 'utf8')) as Question;
    return fillWithBase(copy, question, { repository, plan, signal, base: readMeasurement(folder, file) });
  }

  async function serve(): Promise<void> {
    const isAwaited = (id: string): boolean =>
      Date.now() - (orUndefined(() => statSync(join(questions, id)).mtimeMs) ?? 0) < 5 * TOUCH_MS;
    for (let id: string | undefined; !signal.aborted; await sleep(POLL_MS, null, { signal }).catch(() => {})) {
      if (id !== undefined && isAwaited(id)) continue;
      id = namesIn(questions).find(isAwaited);
      // One that was suspended for a while has had its answer.
      if (id === undefined || existsSync(join(programs, id))) continue;
      const answer = await answerTo(id).catch((error: unknown) => ({
        obstacle: `no copy could be made: ${errorMessage(error)}`,
      }));
      await writeFileAtomic(join(programs, id), JSON.stringify(answer), { fsync: false }).catch(() => {});
    }
  }

  const serving = serve();
  try {
    removeIfKilled([place, programs]);
    mkdirSync(questions);
    const command = singleQuoted(process.execPath, programFile('both'), programs, place);
    writeFileSync(join(programs, 'both'), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o700 });
    const allow = [...request.policy.allow, `Edit(/${place}/**)`];
    return await send({ ...request, programs, policy: { ...request.policy, allow } });
  } finally {
    ended.abort();
    await serving;
    await Promise.all([copy.remove(), discard(programs)]);
  }
}
