// A simulated project: tasks, and models that succeed at stated rates. No figure here was measured.
import { type Choice, type RoutedStage, route } from '../../src/pipeline/routing/router.ts';
import { type Complexity, type History, mergeRecords, type TrackRecord } from '../../src/protocol/history.ts';
import { estimateCost } from '../../src/protocol/prices.ts';
import type { Role } from '../../src/protocol/roles.ts';

export type Developer = 'haiku' | 'sonnet' | 'opus';

export interface World {
  name: string;
  /** How often a developer's pass is approved, on simple, medium and complex tasks. */
  rates: Record<Developer, [number, number, number]>;
  /** What a stage costs in rework, as a share of its first pass. */
  reworkShare: number;
  /** Cheaper developers may take more tokens over the same task. */
  appetite?: Partial<Record<Developer, number>>;
}

export const WORLDS: World[] = [
  {
    name: 'models differ a little',
    reworkShare: 0.6,
    rates: { haiku: [0.65, 0.45, 0.25], sonnet: [0.85, 0.72, 0.52], opus: [0.9, 0.8, 0.68] },
  },
  {
    name: 'all models do well',
    reworkShare: 0.6,
    rates: { haiku: [0.9, 0.85, 0.8], sonnet: [0.93, 0.9, 0.86], opus: [0.95, 0.92, 0.9] },
  },
  {
    name: 'all models struggle',
    reworkShare: 0.8,
    rates: { haiku: [0.3, 0.15, 0.05], sonnet: [0.55, 0.4, 0.25], opus: [0.65, 0.55, 0.4] },
  },
  {
    name: 'cheap fails above simple',
    reworkShare: 1,
    rates: { haiku: [0.7, 0.1, 0.02], sonnet: [0.9, 0.3, 0.1], opus: [0.93, 0.85, 0.75] },
  },
  {
    name: 'cheap fails everywhere',
    reworkShare: 1,
    rates: { haiku: [0.05, 0.02, 0.01], sonnet: [0.3, 0.2, 0.1], opus: [0.92, 0.88, 0.8] },
  },
  {
    name: 'cheap takes more tokens',
    reworkShare: 0.8,
    appetite: { haiku: 4, sonnet: 2.2 },
    rates: { haiku: [0.4, 0.2, 0.1], sonnet: [0.75, 0.6, 0.4], opus: [0.92, 0.85, 0.75] },
  },
];

/** Half of the tasks are simple, and about one in seven is complex. */
export const MIX: { complexity: Complexity; share: number; size: number }[] = [
  { complexity: 'simple', share: 0.5, size: 0.4 },
  { complexity: 'medium', share: 0.35, size: 1 },
  { complexity: 'complex', share: 0.15, size: 2.5 },
];

/** The default pipeline. Its sizes, in thousands of tokens, differ on purpose from those that the router assumes. */
const STAGES: { name: string; role: Role; model: string; tokens: [number, number, number] }[] = [
  { name: 'requirements', role: 'analyst', model: 'sonnet', tokens: [18, 3, 50] },
  { name: 'implementation', role: 'developer', model: 'opus', tokens: [35, 12, 300] },
  { name: 'testing', role: 'tester', model: 'sonnet', tokens: [22, 8, 120] },
  { name: 'review', role: 'reviewer', model: 'opus', tokens: [14, 3, 20] },
];
const DEVELOPER = 1;
const REWORK_CYCLES = 2;

export interface Task {
  kind: number;
  size: number;
  /** One draw for each pass, so that every policy meets the same luck. */
  luck: number[];
}

/** The model of each stage. `before` are those of the cycle before, in rework. */
export type Policy = (task: Task, history: History, before?: string[]) => string[];

export const fixed: Policy = () => STAGES.map(({ model }) => model);
export const allSonnet: Policy = () => STAGES.map(() => 'sonnet');

export const adaptive: Policy = (task, history, before) => {
  const stages = STAGES.map(
    ({ name, role, model }, at): RoutedStage => ({ name, role, model, routing: 'adaptive', before: before?.[at] }),
  );
  const difficulty = { complexity: MIX[task.kind]?.complexity ?? 'medium', sensitive: false, why: '' };
  return route({ stages, history, prices: {}, difficulty, remainingUsd: null }).map(({ model }: Choice) => model);
};

function passUsd(world: World, task: Pick<Task, 'size'>, models: readonly string[]): number[] {
  return STAGES.map(({ tokens: [fresh, written, reread] }, at) => {
    const model = models[at] ?? '';
    const tokens = { input_tokens: 0, cache_write_tokens: fresh, output_tokens: written, cache_read_tokens: reread };
    const appetite = at === DEVELOPER ? (world.appetite?.[model as Developer] ?? 1) : 1;
    return (estimateCost(model, tokens) ?? Number.NaN) * 1000 * task.size * appetite;
  });
}

const sum = (amounts: readonly number[]): number => amounts.reduce((total, amount) => total + amount, 0);

function cycleUsd(world: World, task: Pick<Task, 'size'>, models: readonly string[], cycle: number): number {
  const costs = passUsd(world, task, models);
  return cycle === 0 ? sum(costs) : sum(costs.slice(DEVELOPER)) * world.reworkShare;
}

function rateOf(world: World, kind: number, models: readonly string[]): number {
  return world.rates[models[DEVELOPER] as Developer][kind] ?? 0;
}

export function play(
  world: World,
  task: Task,
  policy: Policy,
  history: History,
): { usd: number; approved: boolean; history: History } {
  const first = policy(task, history);
  let models = first;
  let cycle = 0;
  let usd = cycleUsd(world, task, models, 0);
  const passes = (): boolean => (task.luck[cycle] ?? 1) < rateOf(world, task.kind, models);
  while (!passes() && cycle < REWORK_CYCLES) {
    models = policy(task, history, models);
    usd += cycleUsd(world, task, models, ++cycle);
  }
  const approved = passes();
  if (policy !== adaptive) return { usd, approved, history };
  const costs = passUsd(world, task, first);
  const records = STAGES.map(({ name }, at): TrackRecord => {
    const cost = costs[at] ?? 0;
    const develops = at === DEVELOPER;
    return {
      stage: name,
      model: first[at] ?? '',
      complexity: MIX[task.kind]?.complexity ?? 'medium',
      runs: 1,
      firstPass: Number(!develops || cycle === 0),
      usd: cost,
      lowestUsd: cost,
      highestUsd: cost,
      setbackUsd: develops ? usd - sum(costs) + (approved ? 0 : usd) : 0,
    };
  });
  return { usd, approved, history: mergeRecords([...history, ...records]) };
}

/**
 * Knows the rates, and gives each kind of task the developer with the lowest cost per approval. Judges' skill is not
 * simulated, so it has the router's judges. In rework it goes a tier up as the router does, or with `free`, takes the
 * best developer for each cycle.
 */
export function oracle(world: World, free: boolean): Policy {
  const developers: Developer[] = ['haiku', 'sonnet', 'opus'];
  const plans = MIX.map(({ size }, kind) => {
    const task = { kind, size, luck: [] };
    const table = adaptive(task, []);
    const candidates = developers.flatMap((first) => {
      const opening = table.with(DEVELOPER, first);
      if (free)
        return developers.flatMap((second) =>
          developers.map((third) => [opening, table.with(DEVELOPER, second), table.with(DEVELOPER, third)]),
        );
      const second = adaptive(task, [], opening);
      return [[opening, second, adaptive(task, [], second)]];
    });
    const perApproval = (cycles: string[][]): number => {
      let [reached, usd] = [1, 0];
      for (const [cycle, models] of cycles.entries()) {
        usd += reached * cycleUsd(world, task, models, cycle);
        reached *= 1 - rateOf(world, kind, models);
      }
      return usd / (1 - reached);
    };
    return candidates.toSorted((a, b) => perApproval(a) - perApproval(b))[0] ?? [];
  });
  return (task, _, before) => {
    const cycles = plans[task.kind] ?? [];
    return cycles[before ? cycles.indexOf(before) + 1 : 0] ?? [];
  };
}
