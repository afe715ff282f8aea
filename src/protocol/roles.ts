import type { Stage } from './plan.ts';

export type Role = 'analyst' | 'developer' | 'specifier' | 'tester' | 'auditor' | 'reviewer' | 'custom';

export const EDIT_TOOLS = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'];

/** `Bash(git diff:*)` names the tool `Bash`. */
export function toolName(entry: string): string {
  return entry.replace(/\(.*$/s, '').trim();
}

/** Analysts and reviewers only read, even where their file lists Write, as 1.2 agents do in order to save a handoff. */
export function mayWrite(stage: Stage): boolean {
  if (stage.handoff.type === 'requirements' || stage.handoff.type === 'review_final') return false;
  return stage.tools.some((entry) => EDIT_TOOLS.includes(toolName(entry)));
}

export function stageAt(stages: readonly Stage[], position: number): Stage {
  const stage = stages[position];
  if (stage === undefined) throw new RangeError(`The pipeline has no stage ${position + 1}.`);
  return stage;
}

export function roleAt(stages: readonly Stage[], position: number): Role {
  const stage = stageAt(stages, position);
  switch (stage.handoff.type) {
    case 'requirements':
      return 'analyst';
    case 'dev_to_test':
      return 'developer';
    case 'review_final':
      return 'reviewer';
    case 'test_to_review': {
      if (!mayWrite(stage)) return 'auditor';
      // With no developer at all, the tester tests the code as it is.
      const firstDeveloper = stages.findIndex(({ handoff }) => handoff.type === 'dev_to_test');
      return position < firstDeveloper ? 'specifier' : 'tester';
    }
    case 'note':
    case 'custom':
      return 'custom';
  }
}

export function rolesOf(stages: readonly Stage[]): Role[] {
  return stages.map((_, position) => roleAt(stages, position));
}

/** Whether its word can close a claim. */
export function judges(role: Role): boolean {
  return role === 'tester' || role === 'auditor' || role === 'reviewer';
}
