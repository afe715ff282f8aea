// Rust and Java are not traced. In a copy, each changed statement is made to throw: a test that then fails has run one.
import { kindOf } from '../../project/files.ts';
import { ancestors } from '../../project/syntax/nodes.ts';
import { grammarOf, readSource, type SyntaxNode } from '../../project/syntax/parse.ts';
import { type MeasuredTest, testId } from '../../protocol/evidence.ts';
import { failuresIn } from '../checks/check-run.ts';
import { newOrEdited } from '../past/match-tests.ts';
import { type ProbeContext, passingInCopy, testsOf } from '../probes/probe.ts';
import { filesOf } from '../runs/reruns.ts';
import { isOnlyForTests } from '../sources/dialects.ts';
import type { TestedFile } from './tested-code.ts';

const MARK = 'a changed line ran';
/** Under a condition, or the compiler would refuse what follows as unreachable. */
const TRAPS: Record<string, string> = {
  rust: `if true { panic!("${MARK}"); } `,
  java: `if (true) throw new Error("${MARK}"); `,
};

/** The passing tests that run a changed statement. Only the files of new and edited tests are sure to be asked. */
export async function trappedTests(
  context: Pick<ProbeContext, 'tests' | 'base' | 'runs' | 'scratch'>,
  files: readonly TestedFile[],
): Promise<MeasuredTest[]> {
  const { base, runs, scratch } = context;
  const trapped = await Promise.all(files.map(async (file) => ({ path: file.path, content: await withTraps(file) })));
  const replace = trapped.filter(({ content }) => content !== null);
  if (replace.length === 0) return [];
  const caught: MeasuredTest[] = [];
  for (const own of runs.filter(({ reach }) => !reach?.stretches.length)) {
    const tests = testsOf(own, context).filter(({ status }) => status === 'passed');
    const written = newOrEdited(tests, base.edits);
    if (written.length === 0) continue;
    // A thread that waits for one that has thrown may wait for ever.
    const check = { ...own.check, timeoutMs: Math.min(own.check.timeoutMs, 3 * 60_000 + 5 * own.durationMs) };
    const doing = 'seeing which tests run the change';
    const run = await scratch.run(check, { doing, replace, files: filesOf(written) });
    const messages = new Map(failuresIn(run).map((test) => [testId(test), test.message ?? '']));
    const failed = tests.filter((test) => messages.has(testId(test)));
    const isPlain = (test: MeasuredTest): boolean => messages.get(testId(test))?.includes(MARK) === true;
    const doubtful = failed.filter((test) => !isPlain(test));
    caught.push(...failed.filter(isPlain), ...(await passingInCopy(doubtful, check, scratch)));
  }
  return caught;
}

/** Null where it has no place for one. */
async function withTraps({ path, text, points }: TestedFile): Promise<string | null> {
  const trap = TRAPS[grammarOf(path) ?? ''];
  if (!trap || kindOf(path) === 'test') return null;
  const startsIn = (root: SyntaxNode): number[] =>
    points.flatMap(({ line, column, inFunction }) => {
      const token = root.descendantForPosition({ row: line - 1, column });
      const around = token && inFunction ? [...ancestors(token), token] : [];
      const statement = around.find(
        ({ parent, startIndex }) =>
          startIndex === token?.startIndex &&
          /^(block|constructor_body|switch_block_statement_group)$/.test(parent?.type ?? ''),
      );
      // An attribute would pass to the trap, and a `const fn` may be run by the compiler.
      const isUnfit =
        statement?.previousNamedSibling?.type === 'attribute_item' ||
        around.some((node) => isOnlyForTests(node) || /^(pub\S* )?const /.test(node.text));
      return statement && !isUnfit ? statement.startIndex : [];
    });
  const plain = text.replace(/^\uFEFF/, '');
  const starts = (await readSource(path, plain, startsIn)) ?? [];
  if (starts.length === 0) return null;
  return [0, ...starts].map((start, at) => plain.slice(start, starts[at])).join(trap);
}
