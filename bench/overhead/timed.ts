import { spawn } from 'node:child_process';
import { once } from 'node:events';

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin?: string;
}

/** Milliseconds from start to end. It throws for a command that fails, whose time would mean nothing. */
export async function timed(command: Command, onStart?: (pid: number) => void): Promise<number> {
  const { program, args, cwd, env, stdin } = command;
  const started = performance.now();
  const child = spawn(program, args, { cwd, env });
  if (child.pid !== undefined) onStart?.(child.pid);
  child.stdin.on('error', () => {}).end(stdin);
  const output: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => output.push(chunk));
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${program} ${args[0]} exited with ${code}:\n${Buffer.concat(output).toString()}`);
  return performance.now() - started;
}
