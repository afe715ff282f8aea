// Keeps what runs in a copy from writing where it should not.

import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { canFence } from '../../processes/fencing.ts';
import { platform } from '../../processes/platforms/current.ts';
import type { Places } from '../../processes/platforms/platform.ts';
import { succeeds } from '../../support/errors.ts';
import { namesIn } from '../paths.ts';
import { readRecord, recordAt } from './record.ts';

export interface Confinement {
  variables: NodeJS.ProcessEnv;
  /** The system's sandbox and its arguments, to start a command with. Empty where there is none. */
  within: string[];
}

/** For mutants in the copy at `top`, which may write what was never meant. `spare` is an empty folder that the caller removes. */
export function confine(top: string, spare: string): Confinement {
  const caches = [join(homedir(), '.cache'), join(homedir(), 'Library/Caches'), process.env.XDG_CACHE_HOME];
  const closed = [homedir(), ...(readRecord(top)?.originals ?? [])];
  const open = [...caches, process.env.GOCACHE, tmpdir(), dirname(top), spare];
  return { variables: privateFolders(spare), within: closing(closed, open) };
}

/** For any check in `folder`. In a copy it must not reach the user's tree, of which such a run keeps no ignored file. */
export function sparingOriginals(folder: string): string[] {
  const originals = recordAt(folder)?.originals ?? [];
  // A worktree's own index is in there.
  return closing(originals, [...originals.map((tree) => join(tree, '.git')), tmpdir(), folder]);
}

function closing(closed: readonly string[], open: readonly (string | undefined)[]): string[] {
  if (closed.length === 0 || !canFence(process.env)) return [];
  const places = (folders: readonly (string | undefined)[], isOpen: boolean): Places =>
    folders.flatMap((folder) =>
      folder && folder !== '/' && existsSync(folder) ? [[realpathSync(folder), isOpen]] : [],
    );
  const all = [...places(open, true), ...places(closed, false)];
  return platform.fence([['/', true], ...all.toSorted(([a], [b]) => a.length - b.length)]);
}

/** The home has only links, to the hidden folders in which toolchains live. To empty it removes none of them. */
function privateFolders(spare: string): NodeJS.ProcessEnv {
  const [home, temporary] = [join(spare, 'home'), join(spare, 'tmp')];
  for (const folder of [home, temporary]) mkdirSync(folder);
  for (const name of namesIn(homedir()).filter((one) => /^(\.|Library$)/.test(one)))
    succeeds(() => platform.link(join(homedir(), name), join(home, name), join(homedir(), name)));
  // By another path, these would compile every dependency again.
  const { CARGO_HOME = join(homedir(), '.cargo'), GOPATH = join(homedir(), 'go') } = process.env;
  return { HOME: home, USERPROFILE: home, TMPDIR: temporary, TEMP: temporary, TMP: temporary, CARGO_HOME, GOPATH };
}
