import type { Submission } from '../../protocol/submission.ts';

/** Agents write paths as they used them: absolute, with `./`, or with backslashes. Git's are from the project's root. */
export function withProjectPaths(submission: Submission, root: string): Submission {
  const prefix = `${root.replaceAll('\\', '/')}/`;
  const fix = (given: string): string => {
    const path = given.trim().replaceAll('\\', '/');
    return (path.startsWith(prefix) ? path.slice(prefix.length) : path).replace(/^(\.\/)+/, '');
  };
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
