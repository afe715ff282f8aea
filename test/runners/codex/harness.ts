import { CODEX_DEFAULT } from '../../../src/protocol/plan.ts';
import { codexRunner } from '../../../src/runners/codex/runner.ts';
import type { Move } from '../../support/cast.ts';
import { type CodexTheatre, openCodexTheatre } from '../../support/sealed-codex.ts';
import { relaxCodex } from '../contract/bounds.ts';
import type { Harness } from '../contract/harness.ts';

export function refusal(status: number, type: string, headers?: Record<string, string>): Move {
  return { error: { status, type, message: 'Scripted refusal.', headers } };
}

/** `config` is the start of the user's config.toml. `theatre` is there once a trial has been opened. */
export function codexHarness(config?: string): Harness & { theatre?: CodexTheatre } {
  const harness: ReturnType<typeof codexHarness> = {
    model: CODEX_DEFAULT,
    async connect(root, cast, lax) {
      harness.theatre = await openCodexTheatre(root, cast, config);
      const { env, cues, api } = harness.theatre;
      if (lax) relaxCodex(env, lax);
      return { runner: codexRunner(env, root), env, cues, billed: () => api.billed, close: () => api.close() };
    },
    refusals: {
      authentication: refusal(401, 'invalid_api_key'),
      billing: refusal(429, 'insufficient_quota'),
      quota: refusal(429, 'rate_limit_exceeded'),
      model_not_found: refusal(404, 'model_not_found'),
      context_full: refusal(400, 'context_length_exceeded'),
      request_rejected: refusal(400, 'invalid_request_error'),
      service_unavailable: refusal(503, 'server_error'),
    },
  };
  return harness;
}
