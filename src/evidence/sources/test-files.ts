import { kindOf } from '../../project/files.ts';
import { textIn } from '../../project/manifests/project-files.ts';

const EXAMPLES = 3;
const NOT_ITS_OWN =
  /(^|\/)(node_modules|vendor|third[_-]party|\.?venv|examples?|samples?|templates?|(__)?fixtures(__)?|testdata)\//;
/** A name is not enough: frameworks leave empty test files in a new project, and people a `test.py` to try things in. */
const DECLARES_A_TEST =
  /^[ \t]*(?:(?:Deno\.)?(?:it|test|describe)(?:\.\w+)? ?[('"]|(?:async |public )?(?:def|func|function) test|@Test|#\[(?:\w+::)?test|\[(?:Fact|Test)|TEST(?:_\w+)?\()/im;

/** The first few of these files that hold tests of the project. */
export function findTestFiles(root: string, paths: Iterable<string>): string[] {
  const found: string[] = [];
  for (const path of paths) {
    if (kindOf(path) !== 'test' || NOT_ITS_OWN.test(path)) continue;
    if (DECLARES_A_TEST.test(textIn(root, path))) found.push(path);
    if (found.length === EXAMPLES) break;
  }
  return found;
}
