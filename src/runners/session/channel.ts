// The runner's end of the channel to the mod of the Claude Code session that started this process.
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import type { Order, Report } from '../../../plugin/hooks/stage-messages.ts';

/** Holds the address of the session's relay. Only the plugin sets it, so a run can reach no other session. */
export const RELAY_VARIABLE = 'NEURALRELAY_RELAY';

export interface Channel {
  send(order: Order): void;
  /** Ends when either side closes the channel, and at once where nothing listens. */
  reports: AsyncIterable<Report>;
  close(): void;
}

export function openChannel(address: string): Channel {
  const socket = connect(address);
  const lines = createInterface({ input: socket });
  // A failure of any kind means that the session has gone, which the end of `reports` says.
  socket.on('close', () => lines.close());
  lines.on('error', () => {});
  return {
    send(order) {
      if (socket.writable) socket.write(`${JSON.stringify(order)}\n`);
    },
    reports: parsed(lines[Symbol.asyncIterator]()),
    close: () => void socket.on('error', () => {}).destroy(),
  };
}

async function* parsed(lines: AsyncIterable<string>): AsyncGenerator<Report> {
  try {
    for await (const line of lines) yield JSON.parse(line) as Report;
  } catch {
    // The connection broke, perhaps in the middle of a line.
  }
}
