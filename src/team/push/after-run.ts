import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ChainStore } from '../../chain/store.ts';
import { loadTeam } from '../../config/team.ts';
import { errorMessage, orUndefined } from '../../support/errors.ts';
import { packageFile } from '../../support/package-files.ts';
import { oneLine } from '../../support/text.ts';

const PATIENCE_MS = 2000;
const STILL_GOING = 'no answer yet, so it goes on in the background. If it fails, the next push sends this run.';

/** With `team.auto_push`, sends the run `id` and any that were missed. Never throws, and says one line at most. */
export async function pushAfterRun(store: ChainStore, id?: string): Promise<void> {
  // The next `start` says what is wrong with a config, and the push after it sends this run too.
  if (!orUndefined(() => loadTeam(store.root))?.auto_push) return;
  const complaint = oneLine(await pushAside(store.root, id).catch(errorMessage), 500);
  if (complaint !== '') process.stderr.write(`Team push: ${complaint}\n`);
}

/**
 * In a process of its own, which can be left to finish. A time limit in this one would starve a slow link for good,
 * and could not end a DNS lookup that hangs, for which Node waits even as it exits. Returns what it says on stderr.
 */
async function pushAside(root: string, id: string | undefined): Promise<string> {
  const args = ['push', '--after-run', ...(id === undefined ? [] : [id])];
  const pusher = spawn(process.execPath, [packageFile('dist', 'cli.js'), ...args], {
    cwd: root,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  await once(pusher, 'spawn');
  const said = await Promise.race([text(pusher.stderr), sleep(PATIENCE_MS, STILL_GOING, { ref: false })]);
  pusher.stderr.destroy();
  pusher.unref();
  return said;
}
