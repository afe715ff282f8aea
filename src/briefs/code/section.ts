import { changeOf, judgedBefore, roleOf, workOf } from '../../chain/queries.ts';
import { detectChecks } from '../../evidence/checks/detect.ts';
import { readPatch } from '../../project/hunks.ts';
import { secretsOf } from '../../project/secrets/detector.ts';
import type { MeasuredTest } from '../../protocol/evidence.ts';
import { judges, mayWrite, stageAt, toolName } from '../../protocol/roles.ts';
import { changeType, type FileChange } from '../../protocol/tree.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { listSome, oneLine, unbroken } from '../../support/text.ts';
import { fenced, headed, joinSections } from '../markup.ts';
import type { Excerpt, MarkedFile } from './excerpts.ts';
import { namedBy } from './named.ts';
import { pack } from './pack.ts';
import { budgetFor, type CodeRequest, isUnguided, selectCode, startsFromTask } from './selection.ts';
import { Sources } from './sources.ts';
import { testsNaming } from './tests.ts';
import { fileTree } from './tree.ts';

const MOST_NAMED = 40;
const MOST_OLD_TITLES = 10;
const MOST_PLACES = 6;
const TREE_BYTES = { analyst: 4_000, other: 2_000 };
/** Claude Code holds these models, and no later one, to the Read that its Edit tool asks for. */
const MUST_READ = /claude-(\w+-)?[34]\b/;

/** The change and the code around it, as far as the role's budget goes. What is left out is named. */
export async function codeSection(request: CodeRequest): Promise<string> {
  const { run, stage, repository, tests } = request;
  const { changes, legend } = changeFor(request);
  const [secrets, listing] = await Promise.all([
    secretsOf(run.worktree?.root ?? repository.root),
    repository.list(run.tree),
  ]);
  const mask = (text: string): string => secrets.mask(text, '[redacted]');
  const sources = new Sources(run, repository, listing, mask);
  const patches = await repository.patch(changes, { context: 0 });
  const opened = await Promise.all(
    patches.map(async ({ path, text }) => ({ file: await sources.open(path), marks: readPatch(mask(text)).marks })),
  );
  const changed = opened.filter((one): one is MarkedFile => one.file !== undefined && one.file.lines.length > 0);

  const role = roleOf(run, stage);
  const task = [run.task, run.issue?.text, run.issue?.note].join('\n');
  const named = startsFromTask(request) ? await namedBy(task, sources) : { files: [], definitions: [] };
  const modules = [...named.files, ...named.definitions.map(({ file }) => file)].map(({ path }) => path);
  const namingTests = isUnguided(request)
    ? await testsNaming(sources, unique(named.definitions.map(({ name }) => name)), modules)
    : [];
  const excerpts = await selectCode({ ...request, sources, changed, named, namingTests });
  const packed = pack(excerpts, changed, budgetFor(request, changed));
  const unshown = changeOf(run)
    .filter(({ path }) => !packed.text.includes(`=== ${path} (`))
    .map((change) => `${change.path} (${changeType(change)})`);
  const line = (label: string, items: string[]): string | false =>
    items.length > 0 && `${label}: ${oneLine(listSome(items, MOST_NAMED))}`;
  const code = headed(
    'Code',
    packed.text !== '' &&
      `As it is now, so there is no need to read these lines again. Each is its number, \`|\`, and its exact text.${changed.length > 0 ? ` \`+\` and \`-\` mark ${legend}.` : ''}`,
    packed.text !== '' && editingAdvice(request),
    packed.text !== '' && fenced(packed.text),
    line('Tests that use what the task names', placesOf(namingTests)),
    line('Also changed in this run, not shown', unshown),
    line('Left out for length', packed.leftOut),
  );
  const titles = ['tester', 'reviewer'].includes(role) && titlesSection(changed, tests, packed.text);
  return joinSections([isUnguided(request) && projectSection(request, sources), code, titles]).trimEnd();
}

function projectSection({ run, stage, repository }: CodeRequest, sources: Sources): string {
  const tree = fileTree(sources.paths(), TREE_BYTES[roleOf(run, stage) === 'analyst' ? 'analyst' : 'other']);
  // Once they have been run, the results name them.
  const checks = run.measured ? [] : (run.plan.checks ?? detectChecks(repository.root));
  const commands = checks.map(({ run: command, cwd }) => `\`${command}\`${cwd === '.' ? '' : ` in ${cwd}`}`);
  return headed(
    'Files',
    tree !== '' && 'Each line is a folder and its files. (+N) counts those in or below it that are not named.',
    tree !== '' && fenced(tree),
    commands.length > 0 && `The tests run with ${oneLine(listSome(commands, MOST_PLACES))}.`,
  );
}

function placesOf(tests: readonly Excerpt[]): string[] {
  return [...groupBy(tests, ({ file }) => file.path)].slice(0, MOST_PLACES).map(([path, own]) => {
    const starts = own.slice(0, MOST_PLACES).map(({ start }) => start);
    const lines = starts.toSorted((a, b) => a - b);
    return `${path}:${lines.join(',')}${own.length > lines.length ? ` (${own.length} in all)` : ''}`;
  });
}

function editingAdvice({ run, stage }: CodeRequest): string | false {
  const planned = stageAt(run.plan.stages, stage.position);
  const hasEdit = mayWrite(planned) && planned.tools.some((tool) => toolName(tool) === 'Edit');
  if (!hasEdit || !['claude', 'session'].includes(planned.runner)) return false;
  const remedy = 'put a Read of one line (`limit: 1`) before the first Edit of each file, in the same turn.';
  return MUST_READ.test(stage.model)
    ? `Edit refuses a file that you have not Read, so ${remedy}`
    : `Edit takes these lines without a Read, whatever its description says. Only if it refuses, ${remedy}`;
}

function changeFor({ run, stage, continued }: CodeRequest): { changes: FileChange[]; legend: string } {
  if (continued) {
    const own = run.stages.findLastIndex((other) => other.position === stage.position && other !== stage);
    const changes = workOf(run, (other) => run.stages.indexOf(other) > own);
    return { changes, legend: 'what others have changed since your handoff' };
  }
  if (judgedBefore(run, stage) && judges(roleOf(run, stage)))
    return { changes: workOf(run, (other) => other.cycle === stage.cycle), legend: 'the changes of this rework cycle' };
  return { changes: changeOf(run), legend: "this run's changes" };
}

/** The tests in the changed files that are not shown: all that this run added, and a few of the old ones. */
function titlesSection(changed: readonly MarkedFile[], tests: readonly MeasuredTest[], shown: string): string {
  const lines = changed.flatMap(({ file: { path } }) => {
    const titles = (isNew: boolean): string[] => {
      const own = tests.filter((test) => test.file === path && (test.atBase === null) === isNew);
      return unique(own.map(({ title }) => title.replace(/\[.*\]$/s, ''))).filter((title) => !isShown(title, shown));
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
