import { changeOf, roleOf, workOf } from '../../chain/queries.ts';
import type { Run, StageRun } from '../../chain/run.ts';
import type { Repository } from '../../project/git/repository.ts';
import { readPatch } from '../../project/hunks.ts';
import { secretsOf } from '../../project/secrets/detector.ts';
import type { MeasuredTest } from '../../protocol/evidence.ts';
import { judges } from '../../protocol/roles.ts';
import { changeType, type FileChange } from '../../protocol/tree.ts';
import { listSome, oneLine, unbroken } from '../../support/text.ts';
import { fenced, headed, joinSections } from '../markup.ts';
import type { MarkedFile } from './excerpts.ts';
import { pack } from './pack.ts';
import { BUDGETS, selectCode } from './selection.ts';
import { sourcesOf } from './sources.ts';

const MOST_NAMED = 40;
const MOST_OLD_TITLES = 10;

export interface CodeRequest {
  run: Run;
  stage: StageRun;
  repository: Repository;
  tests: readonly MeasuredTest[];
  /** Set for a conversation that goes on from an earlier cycle, and already has its own edits in view. */
  continued: boolean;
}

/** The change and the code around it, as far as the role's budget goes. What is left out is named. */
export async function codeSection(request: CodeRequest): Promise<string> {
  const { run, stage, repository, tests } = request;
  const { changes, legend } = changeFor(request);
  const secrets = await secretsOf(run.worktree?.root ?? repository.root);
  const mask = (text: string): string => secrets.mask(text, '[redacted]');
  const sources = sourcesOf(run, repository, mask);
  const patches = await repository.patch(changes, { context: 0 });
  const opened = await Promise.all(
    patches.map(async ({ path, text }) => ({ file: await sources.open(path), marks: readPatch(mask(text)).marks })),
  );
  const changed = opened.filter((one): one is MarkedFile => one.file !== undefined && one.file.lines.length > 0);

  const excerpts = await selectCode({ run, stage, sources, changed, tests });
  const packed = pack(
    excerpts,
    new Map(changed.map(({ file, marks }) => [file.path, marks])),
    BUDGETS[roleOf(run, stage)],
  );
  const visible = ({ path }: FileChange): boolean => packed.text.includes(`=== ${path} (`);
  const unshown = changeOf(run).filter((change) => !visible(change));
  const line = (label: string, items: string[]): string | false =>
    items.length > 0 && `${label}: ${oneLine(listSome(items, MOST_NAMED))}`;
  const code = headed(
    'Code',
    packed.text !== '' &&
      `As it is now, so there is no need to read these lines again. Each is its number, \`|\`, and its exact text.${changed.length > 0 ? legend : ''}`,
    packed.text !== '' && fenced(packed.text),
    line(
      'Also changed in this run, not shown',
      unshown.map((change) => `${change.path} (${changeType(change)})`),
    ),
    line('Left out for length', packed.leftOut),
  );
  return joinSections([
    code,
    ['tester', 'reviewer'].includes(roleOf(run, stage)) && titlesSection(changed, tests, packed.text),
  ]).trimEnd();
}

function changeFor({ run, stage, continued }: CodeRequest): { changes: FileChange[]; legend: string } {
  if (continued) {
    const own = run.stages.findLastIndex((other) => other.position === stage.position && other !== stage);
    return {
      changes: workOf(run, (other) => run.stages.indexOf(other) > own),
      legend: ' `+` and `-` mark what others have changed since your handoff.',
    };
  }
  if (stage.cycle > 0 && judges(roleOf(run, stage))) {
    return {
      changes: workOf(run, (other) => other.cycle === stage.cycle),
      legend: ' `+` and `-` mark the changes of this rework cycle.',
    };
  }
  return { changes: changeOf(run), legend: " `+` and `-` mark this run's changes." };
}

/** The tests in the changed files that are not shown: all that this run added, and a few of the old ones. */
function titlesSection(changed: readonly MarkedFile[], tests: readonly MeasuredTest[], shown: string): string {
  const lines = changed.flatMap(({ file: { path } }) => {
    const titles = (isNew: boolean): string[] => {
      const own = tests.filter((test) => test.file === path && (test.atBase === null) === isNew);
      return [...new Set(own.map(({ title }) => title.replace(/\[.*\]$/s, '')))].filter(
        (title) => !isShown(title, shown),
      );
    };
    const [added, old] = [titles(true), titles(false)];
    return [
      ...(added.length > 0 ? [`${path}, added: ${listSome(added, MOST_NAMED)}`] : []),
      ...(old.length > 0 ? [`${path}, old: ${listSome(old, MOST_OLD_TITLES)}`] : []),
    ];
  });
  return headed('Tests not shown', lines.length > 0 && fenced(lines.map(unbroken).join('\n')));
}

/** A title that is made of a table's values, as in `"a" + "b"`, is shown where its row is. */
function isShown(title: string, shown: string): boolean {
  if (shown.includes(title)) return true;
  const values = title.match(/"[^"]*"/g) ?? [];
  const isRow = (line: string): boolean => values.every((value) => line.replaceAll("'", '"').includes(value));
  return values.length > 1 && shown.split('\n').some(isRow);
}
