// A mod can hold a child's pipes but cannot listen, and a run's process is not its child. This joins the two: it
// listens where only this user can connect, and ends with the session. Each connection is a numbered line.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** A socket's whole path may have 103 bytes on macOS. */
const LONGEST_PARENT = 70;

function privateAddress() {
  if (process.platform === 'win32') return `\\\\.\\pipe\\neuralrelay-${randomUUID()}`;
  const parent = Buffer.byteLength(tmpdir()) > LONGEST_PARENT ? '/tmp' : tmpdir();
  // Made with mode 0700.
  const folder = mkdtempSync(join(parent, 'neuralrelay-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return join(folder, 'relay');
}

function tellMod(message) {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

const lines = new Map();
let opened = 0;

const server = createServer((socket) => {
  const line = ++opened;
  lines.set(line, socket);
  createInterface({ input: socket })
    .on('line', (text) => {
      try {
        tellMod({ line, order: JSON.parse(text) });
      } catch {
        // A process that was killed can leave half a message.
        socket.destroy();
      }
    })
    .on('error', () => socket.destroy());
  socket.on('close', () => {
    lines.delete(line);
    tellMod({ line, order: { type: 'stop' } });
  });
});
const address = privateAddress();
server.listen(address, () => tellMod({ address }));

createInterface({ input: process.stdin })
  .on('line', (text) => {
    const { line, report } = JSON.parse(text);
    lines.get(line)?.write(`${JSON.stringify(report)}\n`);
  })
  .on('close', () => process.exit());
process.stdout.on('error', () => process.exit());
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit());
