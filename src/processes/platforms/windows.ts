import { execFile, execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { win32 } from 'node:path';
import { promisify } from 'node:util';
import { errorCode } from '../../support/errors.ts';
import { marksIn } from '../marks.ts';
import type { Platform, ProcessRow } from './platform.ts';

const SYSTEM = win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32');
const CMD = win32.join(SYSTEM, 'cmd.exe');
const POWERSHELL = win32.join(SYSTEM, 'WindowsPowerShell', 'v1.0', 'powershell.exe');
const OPTIONS = { encoding: 'utf8', windowsHide: true, maxBuffer: Number.POSITIVE_INFINITY } as const;

/** Text in quotes, or the path of a program where a command begins. In `dir/s` the slash begins an option. */
const PROGRAM_PATH = /"[^"]*"|(?<=(?:^|[&|(])\s*)(?:\.{1,2}\/|[\w.@-]+\/(?=[\w.@-]{2}))[\w.@/-]+/g;

function powershell(script: string): string[] {
  return ['-NoProfile', '-NonInteractive', '-Command', script];
}

function query(filter: string): string[] {
  const started = '([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds()';
  const line = `($_.ProcessId, $_.ParentProcessId, ${started}, ($_.CommandLine -replace '\\s', ' ')) -join ' '`;
  return powershell(
    `Get-CimInstance Win32_Process -Filter '${filter}' | Where-Object CreationDate | ForEach-Object { ${line} }`,
  );
}

/** Windows does not show environments, so only a mark on the command line is seen: the watchdog's. */
export function parseCim(output: string): ProcessRow[] {
  return output.split(/\r?\n/).flatMap((line) => {
    const [, pid, parent, started, commandLine = ''] = /^(\d+) (\d+) (\d+)(.*)$/.exec(line) ?? [];
    if (pid === undefined) return [];
    return { pid: Number(pid), parent: Number(parent), started: Number(started), marks: marksIn(commandLine) };
  });
}

/** What a `.cmd` shim of npm, pnpm or Yarn passes its arguments to, relative to the shim's folder. */
export function shimTarget(script: string): string | undefined {
  return /"%(?:dp0%|~dp0)\\([^"%]+\.(?:exe|[cm]?js))"\s+%\*/i.exec(script)?.[1];
}

/** A line for cmd.exe that gives a batch file these arguments as text. */
export function batchCommandLine(file: string, args: string[]): string {
  if (args.some((argument) => /[\r\n]/.test(argument))) {
    throw new Error(`${file} is a batch file, which cannot take an argument of several lines. Name an .exe instead.`);
  }
  const quote = (text: string): string => `"${text.replace(/(\\*)"/g, '$1$1\\"').replace(/(\\+)$/, '$1$1')}"`;
  const caret = (text: string): string => text.replace(/[()%!^"<>&|;,= ]/g, '^$&');
  // Twice, since cmd.exe reads the arguments again where the batch file passes them on.
  return [caret(file), ...args.map((argument) => caret(caret(quote(argument))))].join(' ');
}

// Node finds only .exe files by itself, and refuses to start a batch file.
function findProgram(command: string, cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  const folders = /[\\/]/.test(command) ? [cwd] : (env.PATH ?? '').replaceAll('"', '').split(';').filter(Boolean);
  const endings = /\.(?:exe|cmd|bat)$/i.test(command) ? [''] : ['.exe', '.cmd', '.bat'];
  return folders
    .flatMap((folder) => endings.map((ending) => win32.resolve(cwd, folder, command + ending)))
    .find((file) => existsSync(file));
}

function cmd(commandLine: string): { command: string; args: string[] } {
  return { command: CMD, args: ['/d', '/s', '/c', `"${commandLine}"`] };
}

function withoutShim(file: string, args: string[]): { command: string; args: string[] } {
  if (!/\.(?:cmd|bat)$/i.test(file)) return { command: file, args };
  const target = shimTarget(readFileSync(file, 'utf8'));
  if (target === undefined) return cmd(batchCommandLine(file, args));
  // Going round cmd.exe lifts its limits: 8,191 characters, and no line breaks.
  const program = win32.resolve(win32.dirname(file), target);
  return /\.exe$/i.test(program) ? { command: program, args } : { command: process.execPath, args: [program, ...args] };
}

export const windows: Platform = {
  isPosix: false,
  now: () => Date.now(),
  listEveryMs: 5000,

  async list() {
    const { stdout } = await promisify(execFile)(POWERSHELL, query('ProcessId > 0'), OPTIONS);
    return parseCim(stdout);
  },

  startOf: (pid) => parseCim(execFileSync(POWERSHELL, query(`ProcessId = ${pid}`), OPTIONS))[0]?.started.toString(),

  programOf: (pid) => execFileSync(POWERSHELL, powershell(`(Get-Process -Id ${pid}).Path`), OPTIONS).trim(),

  // To cmd.exe, `./mvnw` is the program "." with an option. With a backslash it finds mvnw.cmd, so one config serves all.
  shell: (commandLine) =>
    cmd(commandLine.replace(PROGRAM_PATH, (text) => (text.startsWith('"') ? text : text.replaceAll('/', '\\')))),

  quote: (words) => words.map((word) => `"${word}"`).join(' '),
  scriptStart: '',

  spawnPlan({ command, args, cwd, env }) {
    const direct = withoutShim(findProgram(command, cwd, env) ?? command, args);
    // Not detached: Node then keeps the child in a job, which Windows ends with the engine.
    return { ...direct, cwd, env, detached: false, windowsVerbatimArguments: direct.command === CMD };
  },

  fence: () => [],

  // A junction can lead only to a folder, and a link to a file needs a right that most users lack.
  link(target, path, like) {
    if (!statSync(like, { throwIfNoEntry: false })?.isFile()) return symlinkSync(target, path, 'junction');
    try {
      symlinkSync(target, path, 'file');
    } catch (error) {
      if (errorCode(error) !== 'EPERM') throw error;
      copyFileSync(like, path);
    }
  },

  socketAddress: (folder, name) => `\\\\.\\pipe\\${win32.basename(folder)}\\${name}`,
  hasScreen: () => true,
};
