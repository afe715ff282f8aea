// The paths in a submission: which files they mean, and whether those exist.
import { changeOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import type { Submission } from '../../protocol/submission.ts';
import { unique } from '../../support/collections.ts';
import { oneLine } from '../../support/text.ts';

export interface PathFacts {
  root: string;
  fileMeant: (written: string) => string;
  exists: (path: string) => boolean;
}

/** Agents write paths as they used them: absolute, with `./`, with backslashes, or through a link. Git has one name for each. */
export function withProjectPaths(submission: Submission, run: Run, { root, fileMeant }: PathFacts): Submission {
  const changed = new Set(changeOf(run).map(({ path }) => path));
  // A link that was itself changed is meant, and not what it leads to.
  const fix = (given: string): string => (changed.has(given) ? given : fileMeant(given.trim()));
  const { handoff, keyContext, testChanges } = structuredClone(submission);
  for (const excerpt of keyContext) excerpt.path = fix(excerpt.path);
  for (const change of testChanges) if (change.test.startsWith(root)) change.test = fix(change.test);
  if (handoff.type === 'requirements') handoff.fields.affected_modules &&= handoff.fields.affected_modules.map(fix);
  if (handoff.type === 'test_to_review')
    handoff.fields.test_files_created &&= handoff.fields.test_files_created.map(fix);
  if (handoff.type === 'dev_to_test') {
    const { files_changed = [], functions_added = [], unit_tests_written } = handoff.fields;
    for (const file of files_changed) file.path = fix(file.path);
    for (const added of functions_added) added.file = fix(added.file);
    if (unit_tests_written) unit_tests_written.files = unit_tests_written.files.map(fix);
  }
  return { ...submission, handoff, keyContext, testChanges };
}

/** A problem for each file that is named and missing. An analyst's modules may be yet to come, so they do not count. */
export function missingFiles({ handoff, keyContext }: Submission, { exists }: PathFacts): string[] {
  const paths = keyContext.map((excerpt) => excerpt.path);
  if (handoff.type === 'test_to_review') paths.push(...(handoff.fields.test_files_created ?? []));
  if (handoff.type === 'dev_to_test') {
    const { files_changed = [], functions_added = [], unit_tests_written } = handoff.fields;
    paths.push(
      ...files_changed.filter((file) => file.change_type !== 'deleted').map((file) => file.path),
      ...functions_added.map((added) => added.file),
      ...(unit_tests_written?.files ?? []),
    );
  }
  const missing = unique(paths).filter((path) => !exists(path));
  return missing.map((path) => `The submission names ${oneLine(path, 200)}, but there is no such file in the project.`);
}
