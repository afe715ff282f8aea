import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { argumentsOf, parseCommandLine } from '../../../src/cli/plugin/command-line.ts';
import { cliGrammar } from './grammar.ts';

const grammar = await cliGrammar();
const parse = (typed: string) => parseCommandLine(grammar, typed);
const argv = (typed: string) => argumentsOf(parse(typed));

describe('a task', () => {
  it.each([
    ['add a flag', 'add a flag'],
    ['"add a flag"', 'add a flag'],
    ["'add a flag'", 'add a flag'],
    ['“add a flag”', 'add a flag'],
    ["don't touch the user's files", "don't touch the user's files"],
    ["'don't touch the user's files'", "don't touch the user's files"],
    ['"rename "a" to "b""', 'rename "a" to "b"'],
    ['"Save" should read "Apply"', '"Save" should read "Apply"'],
    ['"Save" is misspelt', '"Save" is misspelt'],
    ['"make it 5" wide"', 'make it 5" wide'],
    ['"never closed', '"never closed'],
    ['"say \\"hi\\" in C:\\temp\\"', 'say \\"hi\\" in C:\\temp\\'],
    ['$(touch x) `id` $HOME; a | b > c', '$(touch x) `id` $HOME; a | b > c'],
    ['- one\n- two\n\n  three', '- one\n- two\n\n  three'],
    ['--verbose should print more', '--verbose should print more'],
    ['-v should print "more"', '-v should print "more"'],
    ['"--json is broken"', '--json is broken'],
    ['"run "x" --json"', 'run "x" --json'],
    ['add a flag --dry-run', 'add a flag --dry-run'],
    ['"  spaced  "', '  spaced  '],
  ])('%j arrives as %j', (typed, task) => {
    expect(argv(`start ${typed}`)).toEqual(['start', '--', task]);
  });

  it.each([
    '--pipeline tdd-strict --dry-run "a "b" c"',
    '--pipeline=tdd-strict "a "b" c" --dry-run',
    '"a "b" c" --pipeline "tdd-strict" --dry-run',
    '--pipeline \'tdd-strict\'\n--dry-run a "b" c',
  ])('takes the flags around it in %j', (typed) => {
    expect(argv(`start ${typed}`)).toEqual(['start', '--pipeline=tdd-strict', '--dry-run', '--', 'a "b" c']);
  });

  it.each([
    ['--dryrun add x', '--dryrun'],
    ['--cheap "add x"', '--cheap'],
    ['--limit 5 "add x"', '--limit'],
    ['--effort high "add x"', '--effort'],
    ['"add x" --cheap', '--cheap'],
    ['--cheap', '--cheap'],
  ])('leaves the mistaken flag in %j for the CLI to refuse', (typed, flag) => {
    expect(parse(`start ${typed}`).flags).toEqual([flag]);
  });

  it('notes the flags that unquoted text took in', () => {
    expect(parse('start add x --dry-run --other').flagsInText).toEqual(['--dry-run']);
    expect(parse('start "add x --dry-run"').flagsInText).toEqual([]);
  });

  it('may be as large as the limit, and full of quotes and flags', () => {
    const task = `x${'" --a '.repeat(40_000)}then "y" z`;
    expect(parse(`start "${task}" --json`)).toMatchObject({ operands: [task], flags: ['--json'] });
  });
});

describe('other commands', () => {
  it.each([
    ['resume --answer use "postgres", not --json', ['resume', '--answer=use "postgres", not --json']],
    ['resume --answer "port" 8080', ['resume', '--answer="port" 8080']],
    ['resume --answer --force is fine', ['resume', '--answer=--force is fine']],
    ['resume 2026 --answer "yes" --allow "npm ci"', ['resume', '--answer=yes', '--allow=npm ci', '--', '2026']],
    ['resume --answer "yes" 20260322-14', ['resume', '--answer=yes', '--', '20260322-14']],
    ['resume --answer', ['resume', '--answer']],
    ['resume --rework', ['resume', '--rework']],
    ['resume --rework --wait', ['resume', '--rework', '--wait']],
    ["resume --rework it's still wrong", ['resume', "--rework=it's still wrong"]],
    ['Undo -y', ['undo', '-y']],
    ['plugin install --json', ['plugin', 'install', '--json']],
    ['--version', ['--version']],
  ])('reads %j', (typed, expected) => {
    expect(argv(typed)).toEqual(expected);
  });

  it.each(['add a flag', 'worker', 'bridge watch'])('refuses %j, and lists the commands', (typed) => {
    expect(() => parse(typed)).toThrow(/There is no command "\w+"\. Expected one of: start, quick/);
  });
});

describe('any text', () => {
  const seeded = { seed: 2026, numRuns: 1000 };
  const awkward = [
    '$(id)',
    '`id`',
    '\\',
    '\\"',
    '\n',
    '\r\n',
    '\t',
    ' ',
    '-',
    '--',
    '--json',
    '--wait',
    '=',
    "'",
    '"',
    '”',
  ];
  const piece = fc.oneof(fc.constantFrom(...awkward), fc.string({ unit: 'grapheme', maxLength: 3 }));
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
  const flags = fc.subarray(['--wait', '--json']);

  it('arrives exactly without quotes, after any flags', () => {
    const lead = fc.constantFrom('add', '- ', '--verbose is', '$(', '\\', '日本');
    fc.assert(
      fc.property(lead, text, flags, (start, middle, before) => {
        const task = `${start}${middle}.`;
        expect(argv(['start', ...before, task].join(' '))).toEqual(['start', ...before, '--', task]);
        expect(parse(['resume', ...before, '--answer', task].join(' ')).flags).toEqual([...before, `--answer=${task}`]);
      }),
      seeded,
    );
  });

  it('arrives exactly in quotes, with flags on either side', () => {
    fc.assert(
      fc.property(text, fc.constantFrom('"', "'"), flags, flags, (task, quote, before, after) => {
        // `"a" b "c"` reads as two quotations, and is kept whole.
        fc.pre(!new RegExp(`^[^${quote}]*\\S${quote}[\\s,.;:]`).test(task));
        const typed = ['start', ...before, `${quote}${task}${quote}`, ...after].join(' ');
        expect(argv(typed)).toEqual(['start', ...before, ...after, '--', task]);
      }),
      seeded,
    );
  });

  it('is never changed, whatever surrounds it', () => {
    fc.assert(
      fc.property(text, (typed) => {
        for (const operand of parse(`start ${typed}`).operands) expect(typed).toContain(operand);
      }),
      seeded,
    );
  });
});

describe('a note', () => {
  it.each([
    ['tell keep the "old" flag', ['keep the "old" flag']],
    ['tell 20260322-14 keep it', ['20260322-14', 'keep it']],
    ['tell "keep it" 20260322-141500', ['20260322-141500', 'keep it']],
    ['tell 20260322 20260323 is the last day', ['20260322', '20260323 is the last day']],
    ['tell 404 pages need a title', ['404 pages need a title']],
    ['tell --attach a.log 20260322-14', ['20260322-14']],
  ])('%j has the operands %j', (typed, operands) => {
    expect(parse(typed).operands).toEqual(operands);
  });
});

describe.skipIf(process.platform === 'win32')('an attachment', () => {
  it.each([
    ['"/tmp/ci log.txt"', '/tmp/ci log.txt'],
    ["'/tmp/a\\b (1).txt'", '/tmp/a\\b (1).txt'],
    ["/tmp/Sam\\'s\\ log\\ \\(1\\).txt", "/tmp/Sam's log (1).txt"],
    ['/tmp/Shot\\ 9.41\u202fAM.png', '/tmp/Shot 9.41\u202fAM.png'],
    ['~/ci.log', '~/ci.log'],
    ['@../ci.log', '../ci.log'],
  ])('%s is read on either side of the text', (written, path) => {
    for (const command of ['start', 'tell'])
      for (const typed of [`--attach ${written} add x`, `"add x" --attach ${written}`])
        expect(argv(`${command} ${typed}`)).toEqual([command, `--attach=${path}`, '--', 'add x']);
  });
});

it("a short flag's value is given under its long name, where the CLI would keep the =", () => {
  expect(parse('batch tasks.yaml -j 2').flags).toEqual(['--jobs=2']);
});
