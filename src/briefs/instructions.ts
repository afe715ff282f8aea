import { clientEnforces, handoffSchema } from '../protocol/json-schemas.ts';
import type { Plan, Stage } from '../protocol/plan.ts';
import { ENGINE_FIELDS } from '../protocol/submission.ts';
import { fenced, headed, joinSections } from './markup.ts';

/** A stage's system prompt. It holds nothing of one run, so that the service can cache it across runs. */
export function instructionsFor(plan: Plan, stage: Stage): string {
  const schemaUnseen = !clientEnforces(stage.handoff, plan.settings.strictHandoffs);
  const schema = headed(
    'The schema of `handoff`',
    `Leave out ${ENGINE_FIELDS.join(', ')}: the program fills them.`,
    fenced(JSON.stringify(handoffSchema(stage.handoff)), 'json'),
  );
  return joinSections([stage.instructions.trim(), plan.protocol.trim(), schemaUnseen && schema]);
}
