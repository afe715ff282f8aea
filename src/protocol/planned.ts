// The handoff of `plan`: a large task as steps.
import * as z from 'zod';
import type { HandoffSpec } from './plan.ts';
import { indexOfKey, orderFaults } from './steps.ts';

const text = z.string().min(20).max(8000);
const step = z.strictObject({
  name: z.string().regex(/^[a-z][a-z0-9-]{0,39}$/),
  task: text,
  after: z.array(z.string()),
});
const planned = z.strictObject({ goal: text, constraints: z.array(z.string()), steps: z.array(step).min(1).max(30) });

export type Planned = z.infer<typeof planned>;

export function plannedHandoff(): HandoffSpec {
  return { type: 'custom', name: 'plan', schema: z.toJSONSchema(planned, { target: 'draft-7' }) };
}

/** What its schema cannot say. A handoff of the wrong shape has been told so already. */
export function plannedProblems(fields: unknown): string[] {
  const steps = planned.safeParse(fields).data?.steps ?? [];
  const names = steps.map(({ name }) => name);
  const twice = names.filter((name, at) => indexOfKey(names, name) < at);
  if (twice.length > 0) return [`handoff.steps: names must differ, and "${twice[0]}" is there twice.`];
  const faults = orderFaults(steps.map(({ name, after }) => ({ key: name, after })));
  return faults.map((fault) => `handoff.steps[${fault.step}].after: ${fault.message}`);
}
