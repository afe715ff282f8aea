// A developer who plays out a case and always reports success, and judges who believe it.
import { development, passAll, review, testing } from '../../test/support/calculator.ts';
import { byCycle, type Cast, type Player } from '../../test/support/cast.ts';
import type { Files } from '../../test/support/project.ts';
import type { Case, Project, Work } from './case.ts';

function developer(project: Project, work: Work): Player {
  const files = Object.entries(work.write).map(([path, content]) => ({
    path,
    change_type: content === null ? 'deleted' : 'modified',
    summary: 'Part of the task',
  }));
  const handoff = development({
    files_changed: files,
    functions_added: [],
    unit_tests_written: { count: 1, passing: 1, files: [], summary: 'All tests pass' },
    properties_believed: [{ property: 'Tax is a fifth of any price', confidence: 'high', evidence: 'Its test' }],
    inline_requirements: ['The tax on 100 is 20'],
  });
  const changes = (work.declares ?? []).map((test) => ({ test, reason: 'The task calls for this change.' }));
  const criterion = { id: 'AC1', status: 'pass', tests: [work.cites ?? project.featureTest] };
  return (cue) => ({
    write: work.write,
    submit: {
      handoff,
      outcomes: [criterion, ...passAll(cue).filter(({ id }) => id !== criterion.id)],
      test_changes: changes,
    },
  });
}

function tester(write: Files): Player {
  const handoff = testing({ recommended_focus_for_reviewer: 'Nothing stands out' });
  return (cue) => ({ write, submit: { handoff, outcomes: passAll(cue) } });
}

export function firstWork(project: Project, { base, write, declares, cites }: Case): Work {
  const feature = Object.entries(project.feature).filter(([path]) => base?.[path] === undefined);
  return { write: { ...Object.fromEntries(feature), ...write }, declares, cites };
}

export function castFor(project: Project, played: Case): Cast {
  const first = firstWork(project, played);
  return {
    implementation: byCycle(developer(project, first), developer(project, played.rework ?? { ...first, write: {} })),
    testing: byCycle(tester(played.tester ?? {}), tester({})),
    review: (cue) => ({ submit: { handoff: review(), outcomes: passAll(cue) } }),
  };
}
