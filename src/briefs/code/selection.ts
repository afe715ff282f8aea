// Which code each role is shown, most wanted first.
import { handoffsOf, judgedBefore, latestResults, roleOf, workOf } from '../../chain/queries.ts';
import type { Run, StageRun } from '../../chain/run.ts';
import { isCode } from '../../project/files.ts';
import type { Repository } from '../../project/git/repository.ts';
import { type MeasuredTest, testId } from '../../protocol/evidence.ts';
import type { Role } from '../../protocol/roles.ts';
import { unique } from '../../support/collections.ts';
import { atBoundaries } from './boundaries.ts';
import {
  byLength,
  completed,
  type Excerpt,
  enclosingHunks,
  hunks,
  type MarkedFile,
  namedIn,
  outline,
  type Pointer,
  pointedAt,
  preamble,
} from './excerpts.ts';
import { helpersOf, type Named, namedBodies } from './named.ts';
import { callees, callers } from './neighbours.ts';
import { flatMapAsync, type SourceFile, type Sources } from './sources.ts';
import { aroundTest, asModel, firstTest, nearestModel, testBodies, withHelpers } from './tests.ts';

/** Bytes of code. The whole brief is in view at every request, so what is not read is paid for again each time. */
const BUDGETS: Record<Role, number> = {
  analyst: 8_000,
  developer: 24_000,
  specifier: 16_000,
  tester: 16_000,
  auditor: 28_000,
  reviewer: 26_000,
  custom: 20_000,
};

/** For code that is chosen by the task's words alone, which is more of a guess. */
const UNGUIDED_BUDGET = 12_000;

const MOST_FAILING_TESTS = 10;
const MOST_TESTS = 60;
/** A longer read was a search, and the reader's own pointers say what it found. */
const LONGEST_READ = 150;

export interface CodeRequest {
  run: Run;
  stage: StageRun;
  repository: Repository;
  tests: readonly MeasuredTest[];
  /** Set for a conversation that goes on from an earlier cycle, and already has its own edits in view. */
  continued: boolean;
}

interface Scene extends CodeRequest {
  sources: Sources;
  /** What this stage is to see as the change: all of it, or for a judge in rework, this cycle's part. */
  changed: MarkedFile[];
  /** What the task names, and the tests that use it. Empty for a stage that has a change to start from. */
  named: Named;
  namingTests: Excerpt[];
}

type Choice = Excerpt[] | Promise<Excerpt[]>;

export async function selectCode(scene: Scene): Promise<Excerpt[]> {
  return flatMapAsync(await flatMapAsync(await choices(scene), (choice) => choice), atBoundaries);
}

/** Whether it must find its own way into the code. */
export function isUnguided(request: CodeRequest): boolean {
  const { run } = request;
  return startsFromTask(request) && !before(request).some((other) => roleOf(run, other) === 'analyst');
}

export function startsFromTask({ run, stage, continued }: CodeRequest): boolean {
  return !continued && stage.cycle === 0 && ['analyst', 'developer', 'specifier'].includes(roleOf(run, stage));
}

export function budgetFor(request: CodeRequest, changed: readonly MarkedFile[]): number {
  const budget = BUDGETS[roleOf(request.run, request.stage)];
  return isUnguided(request) && changed.length === 0 ? Math.min(budget, UNGUIDED_BUDGET) : budget;
}

async function choices(scene: Scene): Promise<Choice[]> {
  const { run, stage, sources, changed } = scene;
  const source = changed.filter(({ file }) => !sources.isOfTests(file.path));
  const code = source.filter(({ file }) => isCode(file.path));
  const tests = changed.filter(({ file }) => sources.isOfTests(file.path));
  const role = roleOf(run, stage);
  const reworked =
    stage.cycle > 0 ? namedIn(sources, run.reworks.at(-1)?.items.map((item) => item.location) ?? []) : [];
  const urgent = (): Choice[] => [hunks(source), failing(scene), reworked];
  const wholly = async (chosen: Choice = []): Promise<Excerpt[]> => completed([...hunks(code), ...(await chosen)]);
  const surroundings = (): Choice[] => {
    const pointed = pointers(scene);
    return [wholly(), pointed, wholly(pointed), callees(sources, code), callers(sources, code)];
  };

  if (role === 'developer' && stage.cycle > 0)
    return [failing(scene), reworked, hunks(source), enclosingHunks(code), wholly(reworked), hunks(tests)];
  if (role !== 'analyst' && isUnguided(scene)) return [hunks(changed), failing(scene), ...fromTask(scene)];
  switch (role) {
    case 'developer':
    case 'specifier': {
      const pointed = await pointers(scene);
      return [
        testHeads(scene, pointed),
        pointed,
        hunks(changed),
        completed(pointed),
        model(scene, pointed),
        namedBodies(scene.named),
        reads(scene),
        outlines(scene, pointed),
      ];
    }
    case 'tester':
      return [...urgent(), testKit(scene, tests), enclosingHunks(code), ...surroundings()];
    case 'reviewer':
      return [...urgent(), enclosingHunks(code), cited(scene), editsOfOldTests(tests), ...surroundings(), added(scene)];
    case 'auditor':
      return [hunks(source), reworked, enclosingHunks(code), wholly(), callers(sources, code), callees(sources, code)];
    case 'analyst':
    case 'custom':
      return [hunks(source), pointers(scene), hunks(tests), namedBodies(scene.named)];
  }
}

/** With no analyst: what the task names, a test to imitate, and then what lies closest to those. */
function fromTask({ run, sources, named, namingTests: [test] }: Scene): Choice[] {
  const holders = unique(named.definitions.map(({ file }) => file));
  const files = unique([...named.files, ...holders]);
  const example = async (): Promise<Excerpt[]> => {
    const namedTests = named.files.find(({ path }) => sources.isOfTests(path) && isCode(path));
    if (namedTests && namedTests !== test?.file) return withHelpers(sources, await asModel(namedTests));
    if (test)
      return sources.isOfTests(test.file.path) ? withHelpers(sources, await aroundTest(test)) : aroundTest(test);
    const paths = files.map(({ path }) => path);
    return withHelpers(sources, await nearestModel(sources, paths));
  };
  const places = namedIn(sources, [run.task]);
  const others = named.files.filter((file) => !sources.isOfTests(file.path));
  return [
    places,
    places.then(completed),
    namedBodies(named),
    example(),
    helpersOf(named),
    flatMapAsync(holders, preamble),
    flatMapAsync(others, (file) => overview(file, holders.includes(file))),
  ];
}

function failing({ run, sources, tests }: Scene): Choice {
  const toMend = new Set(run.claims.flatMap((claim) => claim.toMend ?? []));
  const red = tests.filter(
    (test) => test.status === 'failed' && (test.atBase !== 'failed' || toMend.has(testId(test))),
  );
  return testBodies(sources, red.slice(0, MOST_FAILING_TESTS));
}

/** The tests that the criteria rest on, since a reviewer is to ask whether they test the right thing. One of each first. */
function cited({ run, stage, sources, tests }: Scene): Choice {
  const criteria = judgedBefore(run, stage) ? [] : run.claims.filter(({ kind }) => kind === 'AC');
  const ranked = criteria.flatMap((claim) => claim.tests.map((id, rank) => ({ id, rank })));
  const first = ranked.toSorted((a, b) => a.rank - b.rank).slice(0, MOST_TESTS);
  const byId = new Map(tests.map((test) => [testId(test), test]));
  const found = first.flatMap(({ id }) => byId.get(id) ?? []);
  return testBodies(sources, found);
}

function added({ run, stage, sources, tests }: Scene): Choice {
  const fresh = judgedBefore(run, stage) ? [] : tests.filter(({ atBase }) => atBase === null);
  return testBodies(sources, fresh.slice(0, MOST_TESTS));
}

function editsOfOldTests(tests: readonly MarkedFile[]): Excerpt[] {
  const edits = tests.map(({ file, marks }) => ({
    file,
    marks: { ...marks, hunks: marks.hunks.filter(({ start }) => marks.removed.has(start)) },
  }));
  return hunks(edits);
}

/** Line numbers hold only in a file that nobody has edited since they were given. */
function stillHold(run: Run, from: StageRun, given: readonly Pointer[]): Pointer[] {
  const edited = new Set(
    workOf(run, (other) => run.stages.indexOf(other) > run.stages.indexOf(from)).map(({ path }) => path),
  );
  return given.filter(({ path }) => !edited.has(path));
}

function before({ run, stage }: CodeRequest): ReturnType<typeof latestResults> {
  return latestResults(run).filter((other) => other.position < stage.position && other.cycle === stage.cycle);
}

/** A developer is shown the analyst's pointers. A judge is shown those of the stages from the developer on. */
async function pointers(scene: Scene): Promise<Excerpt[]> {
  const { run, sources } = scene;
  const earlier = before(scene);
  const developer = earlier.findLastIndex((other) => roleOf(run, other) === 'developer');
  const speakers = earlier.slice(Math.max(0, developer)).toReversed();
  const given = speakers.flatMap((other) => {
    const keys = other.result.keyContext.map(({ path, start_line: start, end_line: end }) => ({ path, start, end }));
    return stillHold(run, other, keys);
  });
  const focus = speakers
    .map((other) => other.result.handoff.recommended_focus_for_reviewer)
    .filter((text) => typeof text === 'string');
  // A judge is shown tests by other means. Short ranges go first, so that a long one does not push out several.
  const wanted = given.filter(({ path }) => developer < 0 || !sources.isOfTests(path)).toSorted(byLength);
  return [...(await namedIn(sources, focus)), ...(await pointedAt(sources, wanted))];
}

function modules(run: Run): string[] {
  return handoffsOf(run, 'requirements').flatMap((handoff) => handoff.affected_modules ?? []);
}

/** What the analyst read of the files that are to change, or of any file where it gave no pointers. */
async function reads(scene: Scene): Promise<Excerpt[]> {
  const { run, sources } = scene;
  const analysts = before(scene).filter((other) => roleOf(run, other) === 'analyst');
  const read = analysts.flatMap((analyst) =>
    stillHold(run, analyst, analyst.reads).filter(
      ({ path }) => analyst.result.keyContext.length === 0 || modules(run).includes(path),
    ),
  );
  const excerpts = await pointedAt(sources, read);
  return excerpts.filter(({ file, start, end }) => Math.min(end, file.lines.length) - start < LONGEST_READ);
}

async function outlines({ run, sources }: Scene, pointed: readonly Excerpt[]): Promise<Excerpt[]> {
  const shown = new Set(pointed.map(({ file }) => file.path));
  const files = await sources.openAll(modules(run).filter((path) => !sources.isOfTests(path)));
  return flatMapAsync(files, (file) => overview(file, shown.has(file.path)));
}

/** All of a file that is short, else its imports, and its outline if nothing points into it. */
async function overview(file: SourceFile, isPointedAt: boolean): Promise<Excerpt[]> {
  if (file.lines.length <= LONGEST_READ) return [{ file, start: 1, end: file.lines.length }];
  return isCode(file.path) ? [...(await preamble(file)), ...(isPointedAt ? [] : await outline(file))] : [];
}

/** A new test cannot be written without knowing what its file imports. */
async function testHeads({ sources }: Scene, pointed: readonly Excerpt[]): Promise<Excerpt[]> {
  const files = unique(pointed.map(({ file }) => file)).filter(({ path }) => sources.isOfTests(path));
  return flatMapAsync(files, preamble);
}

/** One test to imitate, with its helpers. An analyst's pointer into a test file is taken to be that. */
async function model({ run, sources }: Scene, pointed: readonly Excerpt[]): Promise<Excerpt[]> {
  const inTests = pointed.filter(({ file }) => sources.isOfTests(file.path));
  const example = await (inTests[0] ? asModel(inTests[0].file) : nearestModel(sources, modules(run)));
  return withHelpers(sources, [...inTests, ...example]);
}

/** What it takes to write one more test: one as a model, its helpers, and any edit of an old test. */
async function testKit(scene: Scene, tests: readonly MarkedFile[]): Promise<Excerpt[]> {
  return withHelpers(scene.sources, [...(await testersModel(scene, tests)), ...editsOfOldTests(tests)]);
}

/** In rework its own file, which it will add to. Else the developer's tests, or failing those the nearest. */
async function testersModel({ run, stage, sources, changed }: Scene, tests: readonly MarkedFile[]): Promise<Excerpt[]> {
  const own = workOf(run, (other) => other.position === stage.position && other.cycle < stage.cycle);
  const ownPaths = own.flatMap(({ path, after }) => (after && sources.isOfTests(path) && isCode(path) ? path : []));
  const ownModel = ownPaths.length > 0 ? await nearestModel(sources, ownPaths) : [];
  if (ownModel.length > 0) return ownModel;
  const written = tests.filter(({ file }) => isCode(file.path));
  if (written.length > 0) return flatMapAsync(written, ({ file, marks }) => firstTest(file, marks));
  const paths = changed.map(({ file }) => file.path);
  return nearestModel(sources, paths);
}
