// What a run's pull request says.
import { handoffsOf } from '../../../chain/queries.ts';
import type { Run } from '../../../chain/run.ts';
import type { Store } from '../../../chain/store.ts';
import type { Wording } from '../../../engine/github/publish.ts';
import { redactedRun } from '../../../engine/github/redaction.ts';
import { defused, fullName, type Issue, isSameRepository, type RepositoryName } from '../../../protocol/github.ts';
import { oneLine } from '../../../support/text.ts';
import { chainMarkdown } from './markdown.ts';

/** GitHub takes 65,536 characters, and no character is shorter than a byte. */
const LONGEST_BODY = 65_000;
const LONGEST_TITLE = 100;

export function pullRequestWording(run: Run, store: Store, repository: RepositoryName): Wording {
  const closing = run.issue ? closingLine(run.issue, repository) : '';
  // The issue is a click away, and its text may be from a repository with fewer readers than this one.
  const described = run.issue ? { ...run, task: `${run.issue.title}\n\n${run.issue.note}`.trim() } : run;
  return {
    title: titleOf(redactedRun(described, store.root)),
    body: closing + chainMarkdown(described, store, LONGEST_BODY - closing.length),
  };
}

function titleOf(run: Run): string {
  const [firstLine = ''] = run.task.trim().split('\n');
  const asked = oneLine(firstLine.replace(/^#+ /, ''));
  const summary = handoffsOf(run, 'requirements').at(-1)?.task_summary;
  return defused(oneLine(asked.length > LONGEST_TITLE && summary ? summary : asked, LONGEST_TITLE));
}

function closingLine(issue: Issue, repository: RepositoryName): string {
  if (issue.repository.host !== repository.host) return '';
  const where = isSameRepository(issue.repository, repository) ? '' : fullName(issue.repository);
  return `Closes ${where}#${issue.number}\n\n`;
}
