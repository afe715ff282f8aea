import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readDiagnostics, readErrorsInAll } from '../../../src/evidence/checks/diagnostics.ts';
import { newDiagnostics } from '../../../src/evidence/probes/failed-checks.ts';

const place = { root: '/project', cwd: '.' };
const read = (output: string) => ({
  diagnostics: readDiagnostics(output, place),
  errorsInAll: readErrorsInAll(output),
});
const added = (before: string, now: string) => newDiagnostics(read(now), read(before), new Map());

type Format = { one: (file: string, line: number) => string; total: (amount: number) => string };
const FORMATS: Record<string, Format> = {
  eslint: {
    one: (file, line) => `\n/project/${file}\n  ${line}:7  error  'x' is never used  no-unused-vars\n`,
    total: (amount) =>
      `✖ ${amount} problems (${amount} errors, 0 warnings)\n  ${amount} errors and 0 warnings potentially fixable`,
  },
  tsc: {
    one: (file, line) => `${file}(${line},7): error TS2322: Wrong type.\n  Type 'a' is not 'b'.\n`,
    total: () => '',
  },
  'tsc --pretty': {
    one: (file, line) =>
      `\u001b[96m${file}\u001b[0m:${line}:7 - error TS2322: Wrong type.\n\n${line} const error = ${line};\n   ~\n`,
    total: (amount) => `Found ${amount} errors in 2 files.\n\nErrors  Files\n     ${amount}  src/error.ts:1`,
  },
  ruff: {
    one: (file, line) =>
      `F401 [*] \`os\` imported but unused\n --> ${file}:${line}:8\n  |\n${line} | import os\n  |\nhelp: Remove it\n`,
    total: (amount) => `Found ${amount} errors.\n[*] ${amount} fixable with the \`--fix\` option.`,
  },
  mypy: {
    one: (file, line) =>
      `${file}:${line}: error: Name "f" already defined on line ${line - 1}  [no-redef]\n${file}:${line}: note: See ${line}\n`,
    total: (amount) => `Found ${amount} errors in 1 file (checked ${amount} source files)`,
  },
  'go vet': { one: (file, line) => `# example.com/${file}\n./${file}:${line}:2: unreachable code\n`, total: () => '' },
  clippy: {
    one: (file, line) =>
      `error: unneeded \`return\`\n  --> ${file}:${line}:5\n   |\n${line} |  return error;\n   = note: \`-D warnings\`\n`,
    total: (amount) => `error: could not compile \`calc\` (lib) due to ${amount} previous errors`,
  },
  biome: {
    one: (file, line) =>
      `${file}:${line}:1 lint/suspicious/noDebugger  FIXABLE  ${'━'.repeat(60 - String(line).length)}\n\n  × No.\n  > ${line} │ debugger;\n`,
    total: (amount) =>
      `Checked 3 files in ${amount}ms. No fixes applied.\nFound ${amount} errors.\ncheck ━━━━\n\n  × Some errors were emitted.`,
  },
  oxlint: {
    one: (file, line) =>
      `  x eslint(no-debugger): not allowed\n   ,-[${file}:${line}:1]\n ${line} | debugger;\n   \`----\n`,
    total: (amount) => `Found 0 warnings and ${amount} errors.\nFinished in ${amount}ms on 1 file`,
  },
};

describe.each(Object.entries(FORMATS))('%s', (_, { one, total }) => {
  const output = (places: [string, number][]) => places.map((at) => one(...at)).join('') + total(places.length);
  const FILE = 'src/(app)/[id].x';

  it('finds nothing new when complaints move or are fixed', () => {
    const lines = fc.array(fc.integer({ min: 2, max: 2000 }), { minLength: 1, maxLength: 8 });
    const property = fc.property(lines, fc.nat(500), (old, shift) => {
      const now = old.slice(old.length >> 1).map((line): [string, number] => [FILE, line + shift]);
      expect(added(output(old.map((line) => [FILE, line])), output(now))).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  it('names one more of the same kind, and one that replaces another elsewhere', () => {
    const old = output([[FILE, 9]]);
    expect(
      added(
        old,
        output([
          [FILE, 4],
          [FILE, 9],
        ]),
      ),
    ).toMatchObject([{ file: FILE, line: 4 }]);
    expect(added(old, output([['b.x', 9]]))).toMatchObject([{ file: 'b.x' }]);
  });
});

describe('diagnostics', () => {
  it('does not count a new warning beside old errors, but does where warnings fail the check', () => {
    const warning = (line: number) => `/project/a.js\n  ${line}:1  warning  Careful  rule\n`;
    const error = '/project/a.js\n  1:1  error  No  other\n';
    expect(added(error, error + warning(2))).toEqual([]);
    expect(added(warning(2), warning(2) + warning(3))).toHaveLength(1);
    const biome = FORMATS.biome?.one('a.ts', 1) ?? '';
    expect(added(biome, `${biome}a.ts:3:1 lint/style/useConst ━━━\n\n  ! Use const.\n`)).toEqual([]);
  });

  it('sees a tool that crashed where it used to complain', () => {
    expect(added('a.js:1:1: No', 'Oops! Something went wrong in /tmp/x1y2')).toEqual([
      { file: '', text: 'Oops! Something went wrong in TMP' },
    ]);
  });

  it('compares output of no known form line by line, less its numbers', () => {
    expect(added('a.go\ntook 1.5s', 'a.go\ntook 320ms')).toEqual([]);
    expect(added('a.go\ntook 1.5s', 'a.go\nb.go\ntook 2s')).toEqual([{ file: '', text: 'b.go' }]);
  });

  it('goes by the total where the tool shows only some', () => {
    const capped = (file: string, amount: number) =>
      `${file}:1:1 lint/a ━━\nDiagnostics not shown: ${amount - 1}.\nFound ${amount} errors.`;
    expect(added(capped('a.ts', 205), capped('b.ts', 204))).toEqual([]);
    expect(added(capped('a.ts', 205), capped('a.ts', 206))).toEqual([{ file: '', text: '206 errors, up from 205' }]);
  });

  it("gives paths from the project's root", () => {
    expect(readDiagnostics('./a.go:1:1: No', { ...place, cwd: 'api' })).toMatchObject([{ file: 'api/a.go' }]);
  });
});

it('reads any output, and names nothing new where it stays the same', () => {
  const piece = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\n', 'a.ts', ':1:2', ' error ', '-->', '━'));
  const property = fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
    expect(added(pieces.join(''), pieces.join('').replaceAll('\n', '\r\n'))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
