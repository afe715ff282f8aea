import { sum } from '../../src/support/collections.ts';
import type { ScriptedApi } from '../../test/support/scripted-api.ts';
import { type Outcome } from './figures.ts';
import { inNewProject, start } from './relay.ts';
import { inTakt, taktSetUps } from './takt.ts';
import { type Command, timed } from './timed.ts';

async function traffic(command: Command, { requests }: ScriptedApi): Promise<{ requests: number; bytes: number }> {
  await timed(command);
  return { requests: requests.length, bytes: sum(requests.map(({ bytes }) => bytes)) };
}

export async function measureRequests(): Promise<Outcome> {
  const ours = await inNewProject({}, (theatre) => traffic(start(theatre), theatre.api));
  const rows: Outcome['rows'] = { NeuralRelay: ours };
  for (const takt of Object.values(await taktSetUps())) rows[takt.name] = await inTakt(takt, traffic);
  return {
    rows,
    note:
      "Bytes are the JSON of system, tools and messages, summed. takt's steps have a line of persona and a line of " +
      'instructions. A trimmed client has unused tools denied, and the switches that NeuralRelay sets.',
    targets: [
      { name: 'requests', value: ours.requests, limit: 4 },
      { name: 'bytes', value: ours.bytes, limit: 60_000 },
    ],
  };
}
