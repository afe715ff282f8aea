// Code that was broken on purpose may write or remove what it was never meant to. This keeps it to its copy.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { succeeds } from '../../support/errors.ts';
import { namesIn } from '../paths.ts';
import { readRecord } from './record.ts';

export interface Confinement {
  variables: NodeJS.ProcessEnv;
  /** The system's sandbox and its arguments, to start a command with. Empty where there is none. */
  within: string[];
}

/** A later rule overrules an earlier one, so a folder must come after those that hold it. */
type Rule = { folder: string; isWritable: boolean };

const SANDBOXES: Partial<Record<NodeJS.Platform, (rules: Rule[]) => string[]>> = {
  linux: (rules) => [
    'bwrap',
    '--dev-bind',
    '/',
    '/',
    ...rules.flatMap(({ folder, isWritable }) => [isWritable ? '--bind' : '--ro-bind', folder, folder]),
  ],
  darwin(rules) {
    const lines = rules.map(
      ({ folder, isWritable }) => `(${isWritable ? 'allow' : 'deny'} file-write* (subpath ${JSON.stringify(folder)}))`,
    );
    return ['/usr/bin/sandbox-exec', '-p', `(version 1)(allow default)${lines.join('')}`];
  },
};

/** For the copy at `top`. `spare` is an empty folder that the caller removes. */
export function confine(top: string, spare: string): Confinement {
  const caches = [join(homedir(), '.cache'), join(homedir(), 'Library/Caches'), process.env.XDG_CACHE_HOME];
  const rules = [
    ...rulesFor([homedir()], false),
    ...rulesFor([...caches, process.env.GOCACHE, tmpdir()], true),
    ...rulesFor(readRecord(top)?.originals ?? [], false),
    ...rulesFor([dirname(top), spare], true),
  ].toSorted((a, b) => a.folder.length - b.folder.length);
  const [program, ...args] = SANDBOXES[process.platform]?.(rules) ?? [];
  // It may not be installed, or be forbidden, as in most containers.
  const works = program !== undefined && spawnSync(program, [...args, 'true'], { stdio: 'ignore' }).status === 0;
  return { variables: privateFolders(spare), within: works ? [program, ...args] : [] };
}

function rulesFor(folders: readonly (string | undefined)[], isWritable: boolean): Rule[] {
  return folders.flatMap((folder) =>
    folder && folder !== '/' && existsSync(folder) ? { folder: realpathSync(folder), isWritable } : [],
  );
}

/** The home has only links, to the hidden folders in which toolchains live. To empty it removes none of them. */
function privateFolders(spare: string): NodeJS.ProcessEnv {
  const [home, temporary] = [join(spare, 'home'), join(spare, 'tmp')];
  for (const folder of [home, temporary]) mkdirSync(folder);
  for (const name of namesIn(homedir()).filter((one) => /^(\.|Library$)/.test(one)))
    succeeds(() => symlinkSync(join(homedir(), name), join(home, name), 'junction'));
  // By another path, these would compile every dependency again.
  const { CARGO_HOME = join(homedir(), '.cargo'), GOPATH = join(homedir(), 'go') } = process.env;
  return { HOME: home, USERPROFILE: home, TMPDIR: temporary, TEMP: temporary, TMP: temporary, CARGO_HOME, GOPATH };
}
