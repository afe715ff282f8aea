// Codex's hook before each tool call. It puts the call to the run's process, which answers "yes" or says why not.
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';

async function ask(address: string): Promise<string> {
  const call = await text(process.stdin);
  const socket = connect(address);
  socket.write(`${JSON.stringify(JSON.parse(call))}\n`);
  return text(socket);
}

void ask(process.argv[2] ?? '')
  .catch(() => '')
  .then((answer) => {
    if (answer === 'yes') return;
    // Codex runs the call unless it gets both this code and a reason.
    process.stderr.write(answer || 'The NeuralRelay run has ended.');
    process.exitCode = 2;
  });
