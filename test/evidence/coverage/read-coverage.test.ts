import { describe, expect, it } from 'vitest';
import { folderWith } from '../../support/project.ts';
import { checkOf, run } from '../checks/running.ts';

const SOURCES = { 'api/src/a.py': 'one()\ntwo()\n', 'api/cart/a.go': 'func F() {\n\tone()\n\t// Why.\n}\ntwo()\n' };
const LCOV = 'SF:src/a.py\nDA:1,2\nDA:2,0\nend_of_record\n';
const COBERTURA = `<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "coverage-04.dtd">
<coverage><sources><source>src</source></sources><packages><package><classes><class filename="a.py">
  <methods><method><lines><line number="1" hits="2"/></lines></method></methods>
  <lines><line number="1" hits="2"/><line number="2" hits="0"/></lines>
</class></classes></package></packages></coverage>`;

async function measured(report: string, command = `node -e "fs.writeFileSync('report', fs.readFileSync('made'))"`) {
  const root = folderWith({ ...SOURCES, 'api/made': report, 'api/report': LCOV });
  const { coverage } = await run(root, checkOf(command, { cwd: 'api', coverage: 'report' }), { coverage: true });
  return coverage;
}

describe('the coverage file of a check', () => {
  it.each([
    ['lcov', LCOV],
    ['lcov with CRLF', LCOV.replaceAll('\n', '\r\n')],
    [
      'lcov with files that are not ours',
      `${LCOV}SF:/etc/passwd\nDA:1,1\nend_of_record\nSF:gone\nDA:1,1\nend_of_record`,
    ],
    ['Cobertura', COBERTURA],
  ])('may be %s', async (_format, report) => {
    expect(await measured(report)).toEqual({ 'api/src/a.py': { ran: [1], missed: [2] } });
  });

  it('may be a Go profile, with a block from each test binary', async () => {
    const blocks = ['1.10,4.2 1 0', '1.10,4.2 1 1', '5.1,5.6 1 0'].map((block) => `example.com/v2/cart/a.go:${block}`);
    expect(await measured(['mode: set', ...blocks].join('\n'))).toEqual({
      'api/cart/a.go': { ran: [1, 2], missed: [5] },
    });
  });

  it('is not read when stale or cut short', async () => {
    expect(await measured(LCOV, 'true')).toBeNull();
    expect(await measured(LCOV.slice(0, 20))).toBeNull();
    expect(await measured(COBERTURA.slice(0, -20))).toBeNull();
  });
});
