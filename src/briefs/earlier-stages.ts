// What earlier handoffs say beyond their claims, which the ledger has, and their files, which the diff has.

import { handoffsOf, latestResults, leftOutOfScope } from '../chain/queries.ts';
import type { Run, StageRun } from '../chain/run.ts';
import { ENGINE_FIELDS } from '../protocol/submission.ts';
import { listOf } from '../support/loose.ts';
import { unbroken } from '../support/text.ts';
import { fenced, headed, labelled } from './markup.ts';

/** A judge has the task and the change itself, so the summary and the list of modules would tell it nothing. */
export function requirementsSection(run: Run, forBuilder: boolean): string {
  const parts = handoffsOf(run, 'requirements').flatMap((handoff) => [
    forBuilder && unbroken(handoff.task_summary ?? ''),
    labelled('Constraints', handoff.technical_constraints),
    labelled(
      'Terms',
      Object.entries(handoff.domain_glossary ?? {}).map(([term, meaning]) => `${term}: ${meaning}`),
    ),
    forBuilder && labelled('Modules', handoff.affected_modules),
  ]);
  const scope = labelled('Put out of scope, which holds only where the user does not ask for it', leftOutOfScope(run));
  return headed('Requirements', ...parts, scope);
}

export function notesSection(run: Run, stage: StageRun): string {
  const others = latestResults(run).filter((other) => other.position < stage.position);
  const parts = others.map((other) => {
    const { handoff } = other.result;
    const list = (field: string): string[] => listOf(handoff[field]) as string[];
    switch (run.plan.stages[other.position]?.handoff.type) {
      case 'dev_to_test':
        return labelled(`The change touches (${other.name})`, list('integration_points'));
      case 'test_to_review':
        return labelled(
          `Look at (${other.name})`,
          [...list('recommended_focus_for_reviewer'), ...list('remaining_risks')].filter(Boolean),
        );
      case 'review_final':
        return labelled(`Review (${other.name})`, list('summary'));
      case 'note':
      case 'custom': {
        const fields = Object.entries(handoff).filter(([name]) => !ENGINE_FIELDS.includes(name));
        return `Handoff of ${other.name}:\n${fenced(JSON.stringify(Object.fromEntries(fields)), 'json')}`;
      }
      default:
        return '';
    }
  });
  return headed('From earlier stages', ...parts);
}
