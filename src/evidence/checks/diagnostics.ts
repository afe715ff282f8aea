import { posix } from 'node:path';
import type { Diagnostic, TestResult } from '../../protocol/evidence.ts';
import { clip, oneLine, printable } from '../../support/text.ts';

const PATH = String.raw`(?<file>[^\s:()[\]|│][^:()|│]*?\.[A-Za-z]\w*)`;
const ANY_PATH = String.raw`(?<file>[^\s:|│][^:|│]*?\.[A-Za-z]\w*)`;

/** Complaints that fit on one line. */
const INLINE = [
  // ruff, mypy, flake8, go vet, biome, tsc --pretty, gcc
  new RegExp(String.raw`^\s{0,2}(?:vet: )?${ANY_PATH}:(?<line>\d+)(?::\d+)*[: ]\s*(?:- )?(?<text>\S.*)$`),
  // tsc, MSBuild
  new RegExp(String.raw`^${ANY_PATH}\((?<line>\d+),\d+\): (?<text>.*)$`),
  // What tools print on GitHub Actions
  /^::(?<text>error|warning) .*?file=(?<file>[^,]+),line=(?<line>\d+).*?::(?<more>.*)$/,
  // Formatters: biome, prettier, black, ruff, rustfmt
  new RegExp(String.raw`^${PATH} (?<text>[\w/]+) +(?:FIXABLE +)?━`),
  new RegExp(String.raw`^(?<text>\[warn\]|[Ww]ould reformat:?|Diff in) (?<file>\S+\.\w+)(?::\d+:| at line \d+:)?$`),
];
/** The place of the complaint on the line before: rustc, clippy and ruff, then oxlint. */
const POINTER = new RegExp(String.raw`^\s*(?:--> |,-\[|╭─\[)${ANY_PATH}:(?<line>\d+):\d+\]?$`);
/** ESLint's default format: a file, then its complaints. */
const HEADING = new RegExp(`^${ANY_PATH}$`);
const UNDER_HEADING = /^\s+(?<line>\d+):\d+\s+(?<text>(?:error|warning|✖|⚠)\s.*)$/;

const WARNING = /^(warning\b|[!⚠] )/;
/** Biome gives the severity on the line after the place. */
const BIOME_WARNING = /^ {2}[!⚠iℹ] /;
const REMARK = /^(note|help|info)\b/;
const FAILURE = /error|fail|fatal|panic|exception|threshold|unhandled|uncaught|cannot|not found|not met/i;
const ABOUT_A_TEST =
  /^\s*(ok \d|[✓✔▶﹣↓]|# Subtest|--- (PASS|SKIP)|=== |PASS |ok\s)|PASSED|\.\.\. ok$|\|.*\||\[ *\d+%\]$/;
const NOISE = [
  /^\s*(>|\$|npm |yarn |pnpm |make(\[\d+\])?: |at |info Visit|ELIFECYCLE|error Command failed)/,
  // Source excerpts
  /^\s*(\d+\s+)*[|│·]|^\s*\d+ |^\s*[=~^]/,
  // Totals
  /\b\d+ (errors?|warnings?|problems?|issues?|previous|passed|failed|failing|fixable)\b|^\W*(fail|pass|tests) \d+$/i,
  /could not compile|build failed, waiting|Some (errors|warnings) (have|were)|For more information|^Errors +Files/,
  /^\s*(Compiling|Checking|Downloading|Downloaded|Finished|Blocking) /,
];

const LAST_LINES = 15;
const STACK_FRAME = /^\s+at \S|\bnode:(internal|async_hooks)\b/;

/** Where the check ran, and the project's root: tools name files from either, or in full. */
export interface CheckFolders {
  root: string;
  cwd: string;
}

/**
 * The complaints in a failed check's output. Where no line names a place, each line counts as one. In a run of tests,
 * the lines about them are left out, since those differ whenever one is added.
 */
export function readDiagnostics(output: string, place: CheckFolders, tests: TestResult[] | null = null): Diagnostic[] {
  const asPosix = (text: string): string => (/^\w:\\/.test(place.root) ? withPosixPaths(text) : text);
  const { located, rest } = sortLines(asPosix(output), { ...place, root: asPosix(place.root) });
  const titles = new Set(tests?.map(({ title }) => title));
  const counts = (line: string): boolean => {
    if (tests !== null) return FAILURE.test(line) && !ABOUT_A_TEST.test(line) && !titles.has(line.trim());
    return located.length === 0 || (/^\S/.test(line) && FAILURE.test(line));
  };
  return [...located, ...rest.filter(counts).map(unlocated)];
}

/** The end of an output, for people. A runner may end with totals alone, so its first failure then goes before. */
export function lastLinesOf(output: string, failure?: { file: string; message?: string }): string {
  const lines = output.split('\n').filter((line) => line.trim() !== '' && !STACK_FRAME.test(line));
  const last = lines.slice(-LAST_LINES).map((line) => clip(line.trimEnd(), 200));
  const cause = failure?.message?.trim().split('\n')[0] ?? '';
  const isShown = last.some((line) => line.includes(cause.slice(0, 100)));
  return [...(isShown || !failure ? [] : [oneLine(`${failure.file}: ${cause}`, 300), '…']), ...last].join('\n');
}

/** The tool's own count of errors, where it says that it left some out. */
export function readErrorsInAll(output: string): number | undefined {
  const text = printable(output);
  const total = /^Found (\d+) errors?\./m.exec(text)?.[1];
  return total !== undefined && /Diagnostics not shown/.test(text) ? Number(total) : undefined;
}

/** Drops drive letters, and turns the backslashes of paths. One that begins a word is more likely an escape. */
function withPosixPaths(text: string): string {
  return printable(text)
    .replace(/\b[a-z]:[\\/]/gi, '/')
    .replace(/(?<=[^\s'"`\\])\\(?=[^\s\\])/g, '/');
}

function sortLines(output: string, place: CheckFolders): { located: Diagnostic[]; rest: string[] } {
  const located: Diagnostic[] = [];
  const rest: string[] = [];
  let heading = '';
  let previous = '';
  const add = (found: Record<string, string | undefined>): void => {
    const text = steady(`${found.text} ${found.more ?? ''}`, place);
    if (REMARK.test(text)) return;
    const file = fromRoot(found.file ?? '', place);
    const line = found.line === undefined ? {} : { line: Number(found.line) };
    located.push({ file, text, ...line, ...(WARNING.test(text) && { warning: true }) });
  };
  for (const whole of printable(output).split('\n')) {
    const line = whole.slice(0, 1000).trimEnd();
    if (line === '') continue;
    const pointer = POINTER.exec(line)?.groups;
    const under = heading === '' ? undefined : UNDER_HEADING.exec(line)?.groups;
    const inline = INLINE.map((form) => form.exec(line)?.groups).find(Boolean);
    if (pointer !== undefined || under !== undefined) {
      if (rest.at(-1) === withoutRoot(pointer ? previous : heading, place)) rest.pop();
      add(pointer ? { ...pointer, text: previous } : { ...under, file: heading });
    } else if (inline !== undefined) {
      add(inline);
    } else if (previous.endsWith('━') && BIOME_WARNING.test(line)) {
      const last = located.at(-1);
      if (last !== undefined && previous.includes(last.text)) last.warning = true;
    } else {
      if (HEADING.test(line)) heading = line;
      if (!NOISE.some((noise) => noise.test(line))) rest.push(withoutRoot(line, place));
    }
    previous = line;
  }
  return { located, rest };
}

function unlocated(line: string): Diagnostic {
  return { file: '', text: withoutScratch(oneLine(line, 300)).replace(/\b\d+(\.\d+)? ?(ms|[µn]?s\b)?/g, 'N') };
}

function steady(text: string, place: CheckFolders): string {
  return withoutScratch(oneLine(withoutRoot(text, place).replace(/FIXABLE(?= +━)|━/g, ''), 300))
    .replace(/\b(lines?|col(?:umn)?) \d+/gi, '$1 N')
    .replace(/(\.\w+):\d+(:\d+)?/g, '$1')
    .replace(/\(\d+( > \d+|\/\d+)?\)/g, '(N)');
}

function withoutRoot(text: string, { root }: CheckFolders): string {
  return text.replaceAll(`${root}/`, '');
}

function withoutScratch(text: string): string {
  return text
    .replace(/(\/private)?\/(tmp|var\/folders|AppData\/Local\/Temp)\/[^\s'":]+/g, 'TMP')
    .replace(/\b(0x)?[0-9a-f]{8,}\b/g, 'N');
}

function fromRoot(file: string, { root, cwd }: CheckFolders): string {
  return posix.isAbsolute(file) ? posix.relative(root, file) : posix.join(cwd, file);
}
