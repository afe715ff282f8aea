import type { RunEvent } from '../../chain/events.ts';
import type { Run } from '../../chain/run.ts';

export interface ProgressView {
  onEvent: (event: RunEvent, run: Run) => void;
  note: (line: string) => void;
  close: () => void;
}

export function progressView(stream: NodeJS.WriteStream): ProgressView {
  const note = (line: string): void => void stream.write(`${line}\n`);
  return { onEvent: (event) => note(event.type), note, close: () => {} };
}
