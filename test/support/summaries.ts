// Invented runs, for tests, benchmarks and screenshots. No model made them, so their figures say nothing of any model.
import { buildReport, type Report } from '../../src/analytics/report.ts';
import { type Cost, type RunSummary, type StageSummary, SUMMARY_FORMAT } from '../../src/analytics/summary.ts';
import { tallyByDay } from '../../src/analytics/tally.ts';
import { estimateCost } from '../../src/protocol/prices.ts';
import { NO_USAGE, sumUsage } from '../../src/protocol/usage.ts';

export interface World {
  runs: number;
  seed?: number;
  /** The runs are spread over this many days, up to `until`. */
  days?: number;
  until?: Date;
  /** How far the reviewers' scores move from the first day to the last. First-pass approval moves with them. */
  drift?: number;
  /** What the cheaper developer, sonnet, loses in its chance of a first pass against opus. */
  handicap?: number;
  /** The share of 1.2 chains. They are the oldest. */
  legacy?: number;
}

type Random = () => number;
type Complexity = 'simple' | 'medium' | 'complex';

const DAY_MS = 86_400_000;
const MODEL_IDS = { haiku: 'claude-haiku-5-5', sonnet: 'claude-sonnet-5-6', opus: 'claude-opus-5-6' };
const CAST = {
  requirements: { agent: 'ba-agent', role: 'analyst', size: 0.35 },
  specification: { agent: 'test-agent', role: 'specifier', size: 0.6 },
  development: { agent: 'dev-agent', role: 'developer', size: 1.3 },
  testing: { agent: 'test-agent', role: 'tester', size: 1 },
  security: { agent: 'security-agent', role: 'auditor', size: 0.5 },
  review: { agent: 'review-agent', role: 'reviewer', size: 0.4 },
};
type StageName = keyof typeof CAST;
const FULL: StageName[] = ['requirements', 'development', 'testing', 'review'];
const PIPELINES: [{ pipeline: string; command: string; stages: StageName[] }, number][] = [
  [{ pipeline: 'neuralrelay.yaml', command: 'start', stages: FULL }, 12],
  [{ pipeline: 'neuralrelay.yaml', command: 'quick', stages: ['development', 'testing'] }, 3],
  [{ pipeline: 'template tdd-strict', command: 'start', stages: FULL.toSpliced(1, 0, 'specification') }, 3],
  [{ pipeline: 'template enterprise-secure', command: 'start', stages: FULL.toSpliced(3, 0, 'security') }, 2],
];
const HALTS: [[string, string], number][] = [
  [['failed', 'stalled'], 2],
  [['failed', 'invalid_submission'], 1],
  [['paused', 'blocked'], 2],
  [['stopped', 'stopped'], 2],
  [['interrupted', 'interrupted'], 1],
];
const DEEDS = [
  'Add pagination to',
  'Fix rounding in',
  'Validate the input of',
  'Cache',
  'Rate-limit',
  'Add retries to',
];
const THINGS = ['the invoice export', 'order search', 'the refund webhook', 'tax reports', 'sign-up', 'the audit log'];

/** Mulberry32. */
export function seeded(seed: number): Random {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Oldest first, with ids that differ. The same world gives the same runs. */
export function* inventSummaries(world: World): Generator<RunSummary> {
  const { runs, seed = 1, days = 90, until = new Date('2026-06-01T00:00:00Z'), legacy = 0 } = world;
  const random = seeded(seed);
  for (let index = 0; index < runs; index++) {
    const progress = (index + random()) / runs;
    const start = Math.floor(until.getTime() - (1 - progress) * days * DAY_MS);
    const id = `${idAt(new Date(start))}-${index + 1}`;
    const run = { ...inventRun(random, world, start, progress), id };
    yield index < runs * legacy ? asLegacy(run) : run;
  }
}

export function reportOn(summaries: Iterable<RunSummary>): Report {
  return buildReport(tallyByDay(summaries));
}

export function idAt(time: Date): string {
  return time.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
}

export function aSummary(given: Partial<RunSummary> = {}): RunSummary {
  return {
    format: SUMMARY_FORMAT,
    id: '20260302-100000',
    self_reported: false,
    self_reported_tokens: null,
    title: 'Add a discount',
    started_at: '2026-03-02T10:00:00.000Z',
    updated_at: given.started_at ?? '2026-03-02T10:00:00.000Z',
    duration_ms: 60_000,
    status: 'approved',
    reason_code: null,
    finished: true,
    reviewable: true,
    undone: false,
    command: 'start',
    pipeline: 'neuralrelay.yaml',
    complexity: 'medium',
    verdict: 'approved',
    scores: { quality: 8, requirements_clarity: 8, dev_handoff_completeness: 8, test_coverage_adequacy: 8 },
    rework_cycles: 0,
    requested_cycles: 0,
    cost: totalCost(given.stages ?? []),
    stages: [],
    claims: [],
    findings: {},
    bug_severities: {},
    issue_categories: {},
    ...given,
  };
}

export function aStage(given: Partial<StageSummary> = {}): StageSummary {
  const none = { held: 0, falsified: 0, unsettled: 0 };
  return {
    name: 'development',
    agent: 'dev-agent',
    role: 'developer',
    model: given.asked_model ?? 'sonnet',
    asked_model: given.model ?? 'sonnet',
    escalated: false,
    runner: 'claude',
    cycle: 0,
    started_at: '2026-03-02T10:00:00.000Z',
    duration_ms: 60_000,
    finished: true,
    cost: aCost(1),
    reading: null,
    repairs: 0,
    recoveries: 0,
    claims_checked: 0,
    claims_contradicted: 0,
    beliefs: { high: none, medium: none, low: none },
    ...given,
  };
}

export function aCost(usd: number, given: Partial<Cost> = {}): Cost {
  const usage = { ...NO_USAGE, input_tokens: 1000, cost_usd: usd };
  return { usage, cost_estimated: false, cost_incomplete: false, ...given };
}

function totalCost(stages: readonly StageSummary[]): Cost {
  const costs = stages.flatMap(({ cost }) => cost ?? []);
  return {
    usage: sumUsage(costs.map(({ usage }) => usage)),
    cost_estimated: costs.some((cost) => cost.cost_estimated),
    cost_incomplete: costs.some((cost) => cost.cost_incomplete),
  };
}

function inventRun(random: Random, { drift = 1, handicap = 0.03 }: World, start: number, progress: number): RunSummary {
  const { pipeline, command, stages: planned } = pick(random, PIPELINES);
  const complexity = pick(random, weights<Complexity>({ simple: 4, medium: 4, complex: 2 }));
  // Hard tasks go to the dear model more often, as the router would send them.
  const developer = random() < { simple: 0.25, medium: 0.5, complex: 0.75 }[complexity] ? 'opus' : 'sonnet';
  const lift = drift * (progress - 0.5);
  const chance = { simple: 0.85, medium: 0.7, complex: 0.5 }[complexity] + lift * 0.1;
  const passes = (): boolean => random() < chance - (developer === 'sonnet' ? handicap : 0);
  const cycles = passes() ? 0 : passes() ? 1 : 2;
  const succeeded = cycles < 2 || random() < 0.5;
  const halt = random() < 0.08 ? pick(random, HALTS) : undefined;

  const again = planned.slice(planned.indexOf('development'));
  const steps = Array.from({ length: cycles + 1 }, (_, cycle) =>
    (cycle === 0 ? planned : again).map((name) => ({ name, cycle })),
  ).flat();
  let now = start;
  const stages = steps.slice(0, halt ? Math.ceil(random() * steps.length) : undefined).map((step) => {
    const stage = inventStage(random, { ...step, complexity, developer, at: now });
    now += stage.duration_ms;
    return stage;
  });

  const reviewable = planned.includes('review');
  const reviewed = reviewable && !halt;
  const score = (centre: number): number | null =>
    reviewed ? Math.max(1, Math.min(10, Math.round(centre + lift + 3 * (random() - random())))) : null;
  const bugs = cycles + successes(random, 2, 0.2);
  const issues = reviewed ? cycles + successes(random, 3, 0.3) : 0;
  const contradicted = stages.reduce((sum, stage) => sum + stage.claims_contradicted, 0);
  const proved = (kind: string, count: number): RunSummary['claims'] =>
    count === 0 ? [] : [{ kind, status: halt ? 'open' : 'pass', count, verified: halt || kind === 'I' ? 0 : count }];
  return aSummary({
    title: `${DEEDS[Math.floor(random() * DEEDS.length)]} ${THINGS[Math.floor(random() * THINGS.length)]}`,
    started_at: new Date(start).toISOString(),
    updated_at: new Date(now).toISOString(),
    duration_ms: now - start,
    status: halt?.[0] ?? (succeeded ? (reviewable ? 'approved' : 'passed') : 'needs_attention'),
    reason_code: halt?.[1] ?? (succeeded ? null : 'rework_limit'),
    finished: !halt,
    reviewable,
    command,
    pipeline,
    complexity,
    verdict: reviewed ? (succeeded ? 'approved' : 'changes_requested') : null,
    scores: {
      quality: score(succeeded ? 8.1 : 5),
      requirements_clarity: score(7.8 - cycles),
      dev_handoff_completeness: score(6.9),
      test_coverage_adequacy: score(7.5),
    },
    rework_cycles: stages.at(-1)?.cycle ?? 0,
    stages,
    claims: [...proved('AC', 3 + successes(random, 4, 0.5)), ...proved('B', bugs), ...proved('I', issues)],
    findings: {
      ...draws(random, successes(random, 2, 0.2), { test_newly_failing: 5, file_unreported: 3, test_flaky: 1 }),
      ...(contradicted > 0 && { claim_contradicted: contradicted }),
    },
    bug_severities: draws(random, bugs, { critical: 1, high: 4, medium: 9, low: 6 }),
    issue_categories: draws(random, issues, { correctness: 11, testing: 4, style: 2, architecture: 1, security: 1 }),
  });
}

function inventStage(
  random: Random,
  step: { name: StageName; cycle: number; complexity: Complexity; developer: 'opus' | 'sonnet'; at: number },
): StageSummary {
  const { agent, role, size } = CAST[step.name];
  const others = role === 'reviewer' ? 'opus' : random() < 0.2 ? 'haiku' : 'sonnet';
  const model = role === 'developer' ? step.developer : others;
  const work = size * { simple: 0.6, medium: 1, complex: 1.8 }[step.complexity] * (0.6 + 0.8 * random());
  const scaled = (amount: number): number => Math.round(amount * work * (step.cycle > 0 ? 0.5 : 1));
  const tokens = {
    input_tokens: scaled(3000),
    output_tokens: scaled(11_000),
    cache_read_tokens: scaled(420_000),
    cache_write_tokens: scaled(38_000),
  };
  const checked = role === 'analyst' ? 0 : 2 + successes(random, 6, 0.5);
  const contradicted = successes(random, checked, { haiku: 0.13, sonnet: 0.03, opus: 0.015 }[model]);
  const believe = (falseRate: number): StageSummary['beliefs']['high'] => {
    const stated = role === 'developer' && step.cycle === 0 ? successes(random, 3, 0.45) : 0;
    const settled = successes(random, stated, 0.9);
    const falsified = successes(random, settled, falseRate);
    return { held: settled - falsified, falsified, unsettled: stated - settled };
  };
  const bytes = scaled(60_000);
  return aStage({
    name: step.name,
    agent,
    role,
    model: MODEL_IDS[model],
    asked_model: model,
    cycle: step.cycle,
    started_at: new Date(step.at).toISOString(),
    duration_ms: scaled(170_000),
    cost: aCost(0, { usage: sumUsage([{ ...tokens, cost_usd: estimateCost(model, tokens) ?? 0 }]) }),
    reading: {
      bytes,
      in_brief: Math.round(bytes * 0.2 * random()),
      read_earlier: role === 'analyst' ? 0 : Math.round(bytes * 0.3 * random()),
    },
    repairs: Number(contradicted > 0 || random() < 0.06),
    claims_checked: checked,
    claims_contradicted: contradicted,
    beliefs: { high: believe(model === 'opus' ? 0.04 : 0.08), medium: believe(0.17), low: believe(0.36) },
  });
}

function asLegacy({ id, title, started_at, verdict, scores, rework_cycles, cost }: RunSummary): RunSummary {
  return aSummary({
    id,
    title,
    started_at,
    verdict,
    scores,
    rework_cycles,
    duration_ms: null,
    command: null,
    pipeline: null,
    complexity: null,
    cost: null,
    self_reported: true,
    self_reported_tokens: cost?.usage.output_tokens ?? null,
    status: verdict === null ? 'incomplete' : verdict === 'approved' ? verdict : 'needs_attention',
    finished: verdict !== null,
    reviewable: verdict !== null,
  });
}

function weights<Name extends string>(given: Record<Name, number>): [Name, number][] {
  return Object.entries(given) as [Name, number][];
}

function pick<T>(random: Random, choices: readonly [T, number][]): T {
  let left = random() * choices.reduce((sum, [, weight]) => sum + weight, 0);
  for (const [choice, weight] of choices) {
    left -= weight;
    if (left < 0) return choice;
  }
  throw new Error('Nothing to pick from.');
}

function successes(random: Random, tries: number, chance: number): number {
  return Array.from({ length: tries }, random).filter((value) => value < chance).length;
}

function draws(random: Random, times: number, given: Record<string, number>): Record<string, number> {
  const counts: Record<string, number> = {};
  for (let time = 0; time < times; time++) {
    const name = pick(random, weights(given));
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}
