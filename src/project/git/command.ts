import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { platform } from '../../processes/platforms/current.ts';
import { errorCode, orNull, UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';

/** Git ran and did not exit with 0. */
export class GitError extends Error {
  override name = 'GitError';

  constructor(
    command: string,
    readonly exitCode: number | null,
    readonly stderr: string,
  ) {
    super(`git ${command} failed: ${oneLine(stderr, 600) || `exit code ${exitCode}`}`);
  }
}

interface GitSetup {
  cwd: string;
  env?: Record<string, string>;
  /** As for `git -c`. */
  config?: string[];
}

export type Git = (args: string[], input?: string | Buffer, onWarnings?: (stderr: Buffer) => void) => Promise<Buffer>;

// A calling hook or alias exports these for its own repository, index and output.
const CALLER_VARIABLE =
  /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|INDEX_.*|.*OBJECT_DIRECTOR.*|QUARANTINE_PATH|NAMESPACE|PREFIX|CONFIG|.*_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF|ATTR_SOURCE|GRAFT_FILE|SHALLOW_FILE|(AUTHOR|COMMITTER)_.*)$/;

export function withoutCallerVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !CALLER_VARIABLE.test(name)));
}

const NO_SIDE_EFFECTS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'core.logAllRefUpdates=false'];

export function gitIn({ cwd, env = {}, config = [] }: GitSetup): Git {
  const options = [...NO_SIDE_EFFECTS, ...config].flatMap((setting) => ['-c', setting]);
  return (args, input, onWarnings) =>
    new Promise((resolve, reject) => {
      const child = spawn('git', [...options, ...args], {
        cwd,
        env: { ...withoutCallerVariables(process.env), LC_ALL: 'C', ...env },
        // Ctrl-C reaches the terminal's whole process group, and a run that is stopping still needs its snapshot.
        detached: platform.isPosix,
        windowsHide: true,
      });
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      child.on('error', (error) => reject(errorCode(error) === 'ENOENT' ? notFound(cwd) : error));
      child.on('close', (exitCode) => {
        if (exitCode !== 0) return reject(new GitError(args[0] ?? '', exitCode, Buffer.concat(stderr).toString()));
        onWarnings?.(Buffer.concat(stderr));
        resolve(Buffer.concat(stdout));
      });
      child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
      child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
      // Git may exit before it has read its input. The exit code tells why.
      child.stdin.on('error', () => {});
      child.stdin.end(input);
    });
}

function notFound(cwd: string): UserError {
  if (!existsSync(cwd)) return new UserError(`The folder ${oneLine(cwd)} is gone. Put it back and try again.`);
  return new UserError(
    'git was not found on PATH. NeuralRelay needs it to see what agents change: install git 2.32 or later.',
  );
}

/** The output of a command that prints one id. */
export async function printedId(output: Promise<Buffer>): Promise<string> {
  return (await output).toString().trim();
}

export async function linesOf(output: Promise<Buffer>): Promise<string[]> {
  return (await output).toString().split('\n').filter(Boolean);
}

/** For the commands that say "none" by exiting with 1. */
export function orNone(output: Promise<Buffer>): Promise<Buffer | null> {
  return orNull(output, (error) => error instanceof GitError && error.exitCode === 1);
}

/** Null where git fails, for whatever reason. */
export function unlessGitFails<T>(asking: Promise<T>): Promise<T | null> {
  return orNull(asking, (error) => error instanceof GitError);
}

/** Ids come back from journals on disk, and go into git's arguments and into file names. */
export function isObjectId(id: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(id);
}

export function objectId(id: string): string {
  if (!isObjectId(id)) throw new Error(`Expected the id of a git object, but got ${JSON.stringify(id)}.`);
  return id;
}
