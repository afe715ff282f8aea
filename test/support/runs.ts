// Short ways to set up a run and to look at one.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Run } from '../../src/chain/run.ts';
import { HONEST, PROJECT } from './calculator.ts';
import type { Cast } from './cast.ts';
import { type Files, repositoryWith } from './project.ts';
import { type Rehearsal, rehearse } from './rehearsal.ts';

/** For tests that are not about the evidence, which takes most of a run's time. */
export const NO_CHECKS = 'checks: none\n';
/** The calculator's tests, without the time that npm takes to start. */
export const NODE_TEST = 'checks:\n  test: node --test\n';

/** The calculator with this config, played by the honest cast but for `changes`. */
export function calculator(config: string, changes: Cast = {}, files: Files = {}): Rehearsal {
  return rehearse(repositoryWith({ ...PROJECT, 'neuralrelay.yaml': config, ...files }), { ...HONEST, ...changes });
}

const AGENTS: Record<string, string> = {
  requirements: 'ba-agent',
  implementation: 'dev-agent',
  'security-review': 'security-agent',
  testing: 'test-agent',
  review: 'review-agent',
};

/** Each is a stage's name, then any other keys: `'review, approval: required'`. */
export function pipeline(...stages: string[]): string {
  const line = (stage: string): string => `  - { agent: ${AGENTS[stage.split(',')[0] ?? '']}, name: ${stage} }\n`;
  return `pipeline:\n${stages.map(line).join('')}`;
}

export function stagesRun(run: Run): string[] {
  return run.stages.map(({ name, cycle }) => (cycle === 0 ? name : `${name} ${cycle}`));
}

export function claim(run: Run, id: string): Run['claims'][number] | undefined {
  return run.claims.find((one) => one.id === id);
}

/** "code subject" of each finding that is not resolved. In the calculator only tests use any code, so less that. */
export function standing(run: Run): string[] {
  return run.findings
    .filter(({ resolved, code }) => !resolved && code !== 'code_unused')
    .map(({ code, subject }) => `${code} ${subject}`);
}

export function readJson(...path: string[]): Record<string, unknown> {
  return JSON.parse(readFileSync(join(...path), 'utf8')) as Record<string, unknown>;
}
