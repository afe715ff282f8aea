// `token_tracking: false` hides usage for runs that were made with it, and for all runs while the config has it.

import type { Run } from '../chain/run.ts';
import { configFiles } from '../config/project-root.ts';
import { LIMITS } from '../protocol/limits.ts';
import { orUndefined } from '../support/errors.ts';
import { type Fields, isRecord } from '../support/loose.ts';
import { readText } from '../support/read-text.ts';

/** Read without the YAML library, which would double the time of `status`, and from a config that may be broken. */
export function projectHidesUsage(root: string): boolean {
  const [file] = configFiles(root);
  const text = file && orUndefined(() => readText(file, { what: 'config', limitBytes: LIMITS.configBytes }));
  return /^[^#\n]*\btoken_tracking["']? *: *["']?(false|no?|off|disabled|none|0)\b/im.test(text ?? '');
}

export function runWithoutUsage(run: Run): Run {
  const plan = { ...run.plan, settings: { ...run.plan.settings, tokenTracking: false } };
  return { ...run, plan, selfReported: run.selfReported && { ...run.selfReported, tokens: null, stageTokens: [] } };
}

export function handoffWithoutUsage({ tokens_used: _used, total_tokens: _total, ...handoff }: Fields): Fields {
  return isRecord(handoff.evidence) ? { ...handoff, evidence: { ...handoff.evidence, usage: null } } : handoff;
}
