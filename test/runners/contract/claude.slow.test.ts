import { describe } from 'vitest';
import { claudeRunner } from '../../../src/runners/claude/runner.ts';
import { BAD_KEY, NO_CREDIT, RATE_LIMITED } from '../../lifecycle/support/api-faults.ts';
import { billedBy } from '../../lifecycle/support/observe.ts';
import { openTheatre } from '../../support/sealed.ts';
import { relaxClaude } from './bounds.ts';
import { keepsTheContract } from './suite.ts';

describe('the claude runner', () => {
  keepsTheContract({
    model: 'sonnet',
    async connect(root, cast, lax) {
      const theatre = await openTheatre(root, cast);
      if (lax) relaxClaude(theatre, lax);
      const { env, cues, api } = theatre;
      return { runner: claudeRunner(env, root), env, cues, billed: () => billedBy(theatre), close: () => api.close() };
    },
    refusals: { authentication: BAD_KEY, billing: NO_CREDIT, quota: RATE_LIMITED },
  });
});
