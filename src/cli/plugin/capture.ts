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
  const pieces: { stream: NodeJS.WriteStream; text: string }[] = [];
  const restorers = [process.stdout, process.stderr].map((stream) => {
    const write = stream.write.bind(stream);
    stream.write = (chunk: string | Uint8Array): boolean => {
      pieces.push({ stream, text: Buffer.from(chunk).toString() });
      return true;
    };
    return (): void => {
      stream.write = write;
    };
  });
  const joined = (some: typeof pieces): string => printable(some.map(({ text }) => text).join('')).trimEnd();
  try {
    const exitCode = await command();
    return { exitCode, stdout: joined(pieces.filter(({ stream }) => stream === process.stdout)), text: joined(pieces) };
  } finally {
    for (const restore of restorers) restore();
  }
}
