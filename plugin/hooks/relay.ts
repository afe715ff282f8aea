// The mod's end of the channel to the session runner. plugin/relay.mjs carries it.
import type { Mod } from './mod-api.ts';
import type { Order, Report } from './stage-messages.ts';

type Heard = { address: string } | { line: number; order: Order };

let relay: { token: unknown } | undefined;

/** Yields what the relay says, its address first, until it ends. Throws where it cannot be started. */
export async function* hearRelay($: Mod): AsyncGenerator<Heard> {
  const { token } = await $.process.open({ argv: ['node', `${$.plugin.root}/relay.mjs`] });
  relay = { token };
  let unread = '';
  try {
    for (let piece = await $.process.read({ token }); !piece.exit; piece = await $.process.read({ token })) {
      const { messages, rest } = takeMessages<Heard>(unread + (piece.stream === 'stdout' ? piece.text : ''));
      unread = rest;
      yield* messages;
    }
  } finally {
    relay = undefined;
  }
}

export async function tell($: Mod, line: number, report: Report): Promise<void> {
  if (relay === undefined) return;
  // The relay's end is dealt with where it is read.
  await $.process.send({ token: relay.token, text: `${JSON.stringify({ line, report })}\n` }).catch(() => {});
}

/** The whole lines of JSON in a child's output so far. A version manager's shim may print lines of its own. */
export function takeMessages<Message>(output: string): { messages: Message[]; rest: string } {
  const lines = output.split('\n');
  const rest = lines.pop() ?? '';
  return { messages: lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line) as Message), rest };
}
