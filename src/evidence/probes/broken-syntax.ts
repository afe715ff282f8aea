// Changed source that does not parse, where no test loads it. Our grammar and the language's own must both refuse it.
import { execFile } from 'node:child_process';
import { quote } from 'shell-quote';
import { readSource } from '../../project/syntax/parse.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { pythonCommand } from '../checks/ecosystems/python.ts';
import { blocker, type ProbeContext } from './probe.ts';
import { SPECIMEN } from './trees.ts';

/** A template, or a dialect that a build translates. */
const NOT_AS_WRITTEN = /\{%|<%|\{\{ ?[\w.]+ ?\}\}|@\w+@|@flow\b|^---$/m;
const TRANSLATORS = ['.flowconfig', '.babelrc', '.babelrc.js', 'babel.config.js', 'babel.config.json'];
/** Either of these has most likely met the same fault. */
const SHOWS_IT = new Set(['test_did_not_load', 'check_failed']);
const COMPILE = `
import ast, json, sys
for path, text in json.load(sys.stdin.buffer):
    try: ast.parse(text)
    except SyntaxError as error: print(json.dumps([path, error.lineno, type(error).__name__ + ": " + error.msg]))
`;

type Complaint = [path: string, line: number, message: string];
type Text = [path: string, text: string];

export async function brokenSyntax({ seen, repository, trees }: ProbeContext): Promise<Observation[]> {
  if (seen.some(({ code, blocking }) => blocking && SHOWS_IT.has(code))) return [];
  const { before, after, changed, shown, formerly } = trees;
  const texts: Text[] = [];
  for (const { path, kind } of changed.filter((file) => /\.(py|[cm]?js)$/.test(file.path))) {
    const text = kind === 'source' && !SPECIMEN.test(shown(path)) ? await after.read(path) : '';
    const isTranslated = !path.endsWith('.py') && after.above(path, ...TRANSLATORS).length > 0;
    if (text !== '' && !isTranslated && !NOT_AS_WRITTEN.test(`${path}\n${text}`)) texts.push([path, text]);
  }
  const found = await complaintsOf(texts, repository.root);
  const earlier = await Promise.all(
    found.map(async ([path]): Promise<Text> => [path, await before.read(formerly(path))]),
  );
  const old = await complaintsOf(earlier, repository.root);
  return found
    .filter(([path]) => !old.some(([other]) => other === path))
    .map(([path, line, complaint]) => {
      const message = `It does not parse: ${complaint}. Mend it. If it is not run as it is written, declare it in \`test_changes\`.`;
      return { ...blocker('build_broken', shown(path), message, [shown(path)]), line };
    });
}

async function complaintsOf(texts: readonly Text[], root: string): Promise<Complaint[]> {
  const python = texts.filter(([path]) => path.endsWith('.py'));
  const command = (): string => `${pythonCommand(root, root)} ${quote(['-I', '-c', COMPILE])}`;
  const { stdout = '' } = python.length > 0 ? await run(command(), JSON.stringify(python), root) : {};
  const ofPython = (stdout.match(/^\[".*\]/gm) ?? []).map((line) => JSON.parse(line) as Complaint);
  const complaints: Complaint[] = [];
  for (const [path, text] of texts) {
    const fails = (as = path): Promise<boolean | null> => readSource(as, text, ({ hasError }) => hasError);
    const own = ofPython.find(([other]) => other === path);
    // The Python at hand may be older than the file is meant for, but no version takes bad indentation.
    if (own && (/^(Indentation|Tab)Error/.test(own[2]) || (await fails()))) complaints.push(own);
    if (path.endsWith('.py') || !(await fails()) || !(await fails('any.tsx'))) continue;
    const type = /^(import|export)\b/m.test(text) ? 'module' : 'commonjs';
    const { stderr } = await run(quote([process.execPath, `--input-type=${type}`, '--check']), text, root);
    const [, line, message] = /\[stdin\]:(\d+).*^(SyntaxError: [^\n]*)/ms.exec(stderr) ?? [];
    // Node does not know JSX.
    if (message && !message.includes("'<'")) complaints.push([path, Number(line), message]);
  }
  return complaints;
}

function run(command: string, input: string, cwd: string): Promise<{ stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const child = execFile(command, { cwd, shell: true, timeout: 20_000 }, (_, stdout, stderr) =>
      resolve({ stdout, stderr }),
    );
    // A program that is not there takes no input.
    child.stdin?.on('error', () => {}).end(input);
  });
}
