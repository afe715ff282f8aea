// Most of what an agent says cannot be tested. A rate of contradiction is honest only over what can.

import { roleOf, workOf } from '../chain/queries.ts';
import type { Run, StageRun } from '../chain/run.ts';
import { judges } from '../protocol/roles.ts';
import { type Fields, fieldsOf, textOf } from '../support/loose.ts';

/**
 * The statements are: each file that a developer lists as changed, a stage's count of its passing tests, and each
 * verdict of a judge on a claim that has a test. One that was put right after it was sent back was still made.
 * They are named as the findings that contradict them are, so that each counts once.
 */
export function checkedClaims(run: Run, stage: StageRun): { checked: number; contradicted: number } {
  const evidence = fieldsOf(stage.result?.handoff.evidence);
  const standing = itemsOf(evidence.findings).filter(({ code }) => code === 'claim_contradicted');
  const contradicted = new Set([...stage.contradicted, ...standing.map(({ subject }) => textOf(subject))]);
  const stated = stage.result === null ? [] : statementsOf(run, stage, evidence);
  return { checked: new Set([...stated, ...contradicted]).size, contradicted: contradicted.size };
}

function statementsOf(run: Run, stage: StageRun, evidence: Fields): string[] {
  const role = roleOf(run, stage);
  const countsTests = role === 'developer' || role === 'tester' || role === 'specifier';
  const testsWereCounted = itemsOf(evidence.checks).some(({ tests }) => tests !== null);
  return [
    ...(role === 'developer' ? listedFiles(run, stage, evidence) : []),
    ...(countsTests && testsWereCounted ? [`${stage.name} test counts`] : []),
    ...(judges(role) ? testedVerdicts(evidence) : []),
  ];
}

/** The agent's own list is kept only where it differs from git's. */
function listedFiles(run: Run, stage: StageRun, evidence: Fields): string[] {
  const listed = fieldsOf(evidence.claimed).files_changed;
  const files = listed === undefined ? workOf(run, (other) => other === stage) : itemsOf(listed);
  return files.map(({ path }) => textOf(path));
}

function testedVerdicts(evidence: Fields): string[] {
  const undecided = new Set(itemsOf(evidence.outcomes).flatMap(({ id, status }) => (status === 'open' ? [id] : [])));
  return itemsOf(evidence.claims)
    .filter(({ id, tests }) => !undecided.has(id) && Array.isArray(tests) && tests.length > 0)
    .map(({ id }) => textOf(id));
}

function itemsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}
