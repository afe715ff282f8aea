import { clientEnforces, handoffSchema } from '../protocol/json-schemas.ts';
import type { Plan, Stage } from '../protocol/plan.ts';
import { ENGINE_FIELDS, envelopeOf } from '../protocol/submission.ts';
import { fenced, headed, joinSections } from './markup.ts';

/** A stage's system prompt. It holds nothing of one run, so that the service can cache it across runs. */
export function instructionsFor(plan: Plan, stage: Stage): string {
  const schemaUnseen = !clientEnforces(stage.handoff, plan.settings.strictHandoffs);
  const schema = headed(
    'The schema of `handoff`',
    `Leave out ${ENGINE_FIELDS.join(', ')}: the program fills them.`,
    fenced(JSON.stringify(handoffSchema(stage.handoff)), 'json'),
  );
  return joinSections([
    stage.instructions.trim(),
    protocolFor(plan.protocol, envelopeOf(stage)),
    schemaUnseen && schema,
  ]);
}

/** What stands between `<!-- with FIELD -->` and `<!-- end -->` is only for a stage that is offered that field. */
function protocolFor(protocol: string, fields: readonly string[]): string {
  return protocol
    .replace(/<!-- with (\w+) -->\s*(.*?)\s*<!-- end -->\s*/gs, (_, field: string, text: string) =>
      fields.includes(field) ? `${text}\n\n` : '',
    )
    .trim();
}
