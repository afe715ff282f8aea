import { expect, it } from 'vitest';
import { affectedTests } from '../../../src/evidence/runs/in-place.ts';

const TEXTS: Record<string, string> = {
  'src/money/round.ts': '',
  'src/money/index.ts': "export * from './round.ts';",
  'src/cli.ts': '',
  'test/price.test.ts': "import {\n  round,\n} from '../src/money';",
  'test/other.test.ts': "import { x } from './x.ts';",
  'app/tax.py': '',
  'tests/test_tax.py': 'from app import (\n    tax,\n)',
  'store/db.go': '',
  'store/db_test.go': '',
  'api/api_test.go': 'import (\n\t"example.com/shop/store"\n)',
};

it.each([
  [['src/money/round.ts'], ['test/price.test.ts']],
  [['test/other.test.ts', 'README.md'], ['test/other.test.ts']],
  [['app/tax.py'], ['tests/test_tax.py']],
  [['store/db.go'], ['api/api_test.go', 'store/db_test.go']],
  [['README.md'], []],
  [['src/cli.ts'], null],
  [['app/tax.py', 'package.json'], null],
  [['app/tax.py', 'tests/conftest.py'], null],
])('a change to %j affects %j', (changed, expected) => {
  expect(
    affectedTests(changed, { files: Object.keys(TEXTS), read: (path) => TEXTS[path] ?? '', testFiles: [] }),
  ).toEqual(expected);
});
