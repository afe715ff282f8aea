import { Readable } from 'node:stream';
import { setImmediate as afterPendingInput } from 'node:timers/promises';

/** How long a pipe may stay open once all known writers are gone. */
const LINGER_MS = 200;
const READER_CHECK_MS = 50;

/** A process's output, as a stream that can be given a clean end even while some stray process holds the pipe. */
export class Output {
  readonly stream = new Readable({ read: () => this.#pipe?.resume() });
  readonly #pipe: Readable | null;
  #finishing = false;

  /** There is no pipe when the process could not be started. */
  constructor(pipe: Readable | null) {
    this.#pipe = pipe;
    pipe?.on('data', (chunk: Buffer) => {
      if (this.stream.destroyed) return;
      const wantsMore = this.stream.push(chunk);
      if (!wantsMore && !this.#finishing) pipe.pause();
    });
    // A pipe that fails has ended, and the process's exit tells why.
    pipe?.on('error', () => {});
    // A reader that gives up must not leave the process blocked on a full pipe.
    this.stream.on('close', () => pipe?.resume());
  }

  /** Ends the stream after what is left in the pipe, and waits for its reader, if it has one, to get there. */
  async finish(): Promise<void> {
    this.#finishing = true;
    if (this.#pipe) await drain(this.#pipe);
    this.stream.push(null);
    while (isBeingRead(this.stream)) await closedOrAfter(this.stream, READER_CHECK_MS);
  }
}

async function drain(pipe: Readable): Promise<void> {
  pipe.resume();
  if (!pipe.destroyed) await closedOrAfter(pipe, LINGER_MS);
  // On a busy machine the timer can fire before data that was there all along has been read.
  await afterPendingInput();
  pipe.destroy();
}

function isBeingRead(stream: Readable): boolean {
  return !stream.destroyed && stream.listenerCount('data') + stream.listenerCount('readable') > 0;
}

function closedOrAfter(stream: Readable, ms: number): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      stream.off('close', done);
      resolve();
    };
    const timer = setTimeout(done, ms);
    stream.on('close', done);
  });
}
