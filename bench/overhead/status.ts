import { inRounds, median, type Outcome, spread } from './figures.ts';
import { inNewProject, relay, start } from './relay.ts';
import { inTakt, taktSetUps } from './takt.ts';
import { timed } from './timed.ts';

/** These times are short, and so need more rounds to settle. */
const REPEATS = 7;

export async function measureStatus(rounds: number): Promise<Outcome> {
  const results = await inNewProject({}, async (theatre) => {
    await timed(start(theatre));
    const status = relay(theatre, 'status');
    return inRounds(rounds * REPEATS, async () => ({
      node: await timed({ ...status, args: ['-e', '0'] }),
      status: await timed(status),
    }));
  });
  const { cheapest } = await taktSetUps();
  const takt = await inTakt(cheapest, (command) =>
    inRounds(rounds, () => timed({ ...command, args: [...command.args.slice(0, 1), '--version'] })),
  );
  return {
    rows: {
      'node -e 0': spread(results.map(({ node }) => node)),
      'neuralrelay status': spread(results.map(({ status }) => status)),
      'takt --version': spread(takt),
    },
    note: "Of a finished run, in an environment with none of the variables that slow Node's start.",
    targets: [
      { name: 'status against node -e 0', value: median(results.map(({ node, status }) => status / node)), limit: 4 },
    ],
  };
}
