import { printable } from '../../support/text.ts';

export interface Captured {
  exitCode: number;
  stdout: string;
  /** Both streams, in the order of writing. */
  text: string;
}

/**
 * Collects what a command prints. It runs in this process because a child's arguments have a size limit that a task
 * or an answer may pass.
 */
export async function capture(command: () => Promise<number>): Promise<Captured> {
  const written = { stdout: '', text: '' };
  const restorers = [process.stdout, process.stderr].map((stream) => {
    const write = stream.write.bind(stream);
    stream.write = (chunk: string | Uint8Array): boolean => {
      const text = Buffer.from(chunk).toString();
      written.text += text;
      if (stream === process.stdout) written.stdout += text;
      return true;
    };
    return () => Object.assign(stream, { write });
  });
  const exitCode = await command().finally(() => restorers.forEach((restore) => restore()));
  return { exitCode, stdout: printable(written.stdout).trimEnd(), text: printable(written.text).trimEnd() };
}
