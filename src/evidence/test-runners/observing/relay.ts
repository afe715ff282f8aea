import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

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
