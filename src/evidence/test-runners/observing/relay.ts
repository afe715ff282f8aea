import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';

/** Runs a tool, and hands each line of its output to the listener for that stream. Resolves to its exit code. */
export async function relay(
  [command = '', ...args]: string[],
  onStdout: (line: string) => void,
  onStderr: (line: string) => void,
): Promise<number> {
  const child = spawn(command, args, { stdio: ['inherit', 'pipe', 'pipe'] });
  createInterface(child.stdout).on('line', onStdout);
  createInterface(child.stderr).on('line', onStderr);
  const [code] = (await once(child, 'close')) as [number | null];
  return code ?? 1;
}

/** For a tool that tells its results on stderr. All that it prints goes on as it is. */
export function relayAndRead(command: string[], read: (plainLine: string) => void): Promise<number> {
  const onStderr = (line: string): void => {
    read(stripVTControlCharacters(line));
    process.stderr.write(`${line}\n`);
  };
  return relay(command, (line) => process.stdout.write(`${line}\n`), onStderr);
}
