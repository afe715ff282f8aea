import { describe } from 'vitest';
import { RELAY_VARIABLE } from '../../../src/runners/session/channel.ts';
import { sessionRunner } from '../../../src/runners/session/runner.ts';
import { NO_CREDIT, RATE_LIMITED } from '../../lifecycle/support/api-faults.ts';
import { billedBy } from '../../lifecycle/support/observe.ts';
import { attended, relayOf } from '../../plugin/claude.ts';
import { openTheatre } from '../../support/sealed.ts';
import { keepsTheContract } from './suite.ts';

describe('the session runner', () => {
  keepsTheContract({
    model: 'sonnet',
    async connect(root, cast) {
      const theatre = await openTheatre(root, cast);
      // Any command makes the mod listen. Auto mode would make requests of its own.
      await attended(theatre, { args: ['--permission-mode', 'default'] }).type('/neuralrelay');
      const runner = sessionRunner({ [RELAY_VARIABLE]: relayOf(theatre) });
      return { runner, cues: theatre.cues, billed: () => billedBy(theatre), close: () => theatre.api.close() };
    },
    // A session tries a refused key for minutes, and a mod cannot see why.
    refusals: { billing: NO_CREDIT, quota: RATE_LIMITED },
  });
});
