import { type Claim, coverKey, type Finding, findingKey } from '../../protocol/claims.ts';
import { type FindingCode, nameParts, type Observation } from '../../protocol/evidence.ts';
import type { TestIndex } from './citations.ts';

const WEAKENING: FindingCode[] = ['test_gone', 'test_skipped', 'test_expectation_changed', 'check_changed'];
const OF_DELIVERY: FindingCode[] = [
  'test_never_run',
  'file_not_delivered',
  'lockfile_stale',
  'import_broken',
  'build_broken',
  'scratch_file',
];

/** A new test that is skipped only informs, unless it is all that is cited for a criterion: then it stands for proof. */
export function withCitedSkips(
  observations: readonly Observation[],
  claims: readonly Claim[],
  index: TestIndex,
): Observation[] {
  const unproven = claims.filter(
    ({ kind, tests }) => kind === 'AC' && tests.every((id) => index.byId(id)?.status === 'skipped'),
  );
  return observations.map((seen) => {
    if (seen.code !== 'test_skipped' || seen.blocking) return seen;
    const criterion = unproven.find(({ tests }) => tests.includes(seen.subject));
    if (criterion === undefined) return seen;
    const message = `It is cited for ${criterion.id}, but it is skipped. Make it run, or declare why it cannot.`;
    return { ...seen, message, blocking: true };
  });
}

/**
 * What a `test_changes` entry declares. A red test is never among it: to set one aside, an agent must really change,
 * skip or remove it, so that no approved run leaves the user's suite red.
 */
export function coveredBy(declared: string, observations: readonly Observation[], index: TestIndex): string[] {
  const name = declared.trim().replaceAll('\\', '/').replace(/^\.\//, '');
  const current = index.find(name);
  const isSubject = ({ subject }: Observation): boolean =>
    namesTest(name, subject) || current.some((test) => index.byId(subject) === test);
  const isFile = ({ files = [] }: Observation): boolean =>
    files.some((file) => file === name || file.startsWith(name.endsWith('/') ? name : `${name}/`));

  const weakened = observations.filter((seen) => seen.blocking && isDeclarable(seen));
  return weakened.filter((seen) => isSubject(seen) || isFile(seen)).map(coverKey);
}

/** A key that may be made up names its file. One that the project really has does not. */
export function isDeclarable({ code, files }: Observation): boolean {
  return code === 'secret_added' ? files !== undefined : ['base_in_doubt', ...WEAKENING, ...OF_DELIVERY].includes(code);
}

/** By text, since a test that is gone is in no index. */
function namesTest(name: string, subject: string): boolean {
  const [file = '', ...rest] = subject.split('::');
  const parts = nameParts(rest.join('::'));
  // Any ending may be the title, which can have " > " in it.
  const endings = parts.map((_, from) => parts.slice(from).join(' > '));
  const bare = endings.map((ending) => ending.replace(/\[.*\]$/s, ''));
  const forms = [...endings, ...bare, parts[0], parts.join(' '), parts.join('::')];
  return name === subject || forms.some((form) => form && (name === form || name === `${file}::${form}`));
}

/**
 * The measured findings, brought up to date: what is still observed stands, as its declaration leaves it, and the
 * rest is resolved. `willBeJudged` says whether any later stage can accept a declaration.
 */
export function measuredFindings(
  known: readonly Finding[],
  observations: readonly Observation[],
  context: { stage: string; claims: readonly Claim[]; willBeJudged: (declaration: Claim) => boolean },
): Finding[] {
  const before = new Map(known.map((finding) => [findingKey(finding), finding]));
  const standing = observations.map((observation): Finding => {
    const stage = before.get(findingKey(observation))?.stage ?? context.stage;
    const finding = { ...observation, stage, resolved: false, measured: true };
    const declarations = context.claims.filter((claim) => claim.covers?.includes(coverKey(observation)));
    const declaration =
      declarations.find((claim) => claim.status === 'pass') ??
      declarations.findLast(context.willBeJudged) ??
      declarations.at(-1);
    if (declaration === undefined) return finding;
    return {
      ...finding,
      declaredAs: declaration.id,
      resolved: declaration.status === 'pass',
      blocking: declaration.status === 'fail' || context.willBeJudged(declaration),
    };
  });
  const observed = new Set(observations.map(findingKey));
  // A test that was flaky once is still flaky when it next happens to pass.
  const gone = known.filter((old) => old.measured && old.code !== 'test_flaky' && !observed.has(findingKey(old)));
  return [...standing, ...gone.map((finding) => ({ ...finding, resolved: true }))];
}

export function awaitsJudge({ declaredAs }: Finding, claims: readonly Claim[]): boolean {
  return claims.some(({ id, status }) => id === declaredAs && status === 'open');
}

/** An observation that informs, and blocks nothing. */
export function note(code: FindingCode, subject: string, message: string): Observation {
  return { code, subject, message, blocking: false };
}
