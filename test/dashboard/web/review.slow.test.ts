import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { projectAt } from '../../../src/chain/known-projects.ts';
import { openChain } from '../../../src/chain/open.ts';
import { serveLocally } from '../../../src/dashboard/local/serve.ts';
import { chainDocument, chainPage } from '../../../src/views/chain/run-chain.ts';
import { type Document, plainText } from '../../../src/views/layout/document.ts';
import { markdownText } from '../../../src/views/layout/markdown.ts';
import { terminalText } from '../../../src/views/layout/terminal.ts';
import { statusWord } from '../../../src/views/status-line.ts';
import { accessibilityFaults, faultsOfLayout, launchBrowser, settled, textOf, visit } from '../../support/browser.ts';
import {
  bug,
  DOUBLE,
  EDGE_TEST,
  HONEST,
  issue,
  passAll,
  review,
  SOURCE,
  TASK,
  testFile,
  testing,
  UNIT_TEST,
} from '../../support/calculator.ts';
import { folderWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { calculator, NO_CHECKS, NODE_TEST, pipeline } from '../../support/runs.ts';
import { lacks } from '../../support/tools.ts';
import { begin, claim, finish, halt, ID, journalText, opening, writeChain } from '../../views/runs.ts';

process.env.XDG_DATA_HOME = scratchFolder();

const numbered = (amount: number, word = 'line') =>
  Array.from({ length: amount }, (_, at) => `${word} ${at + 1}\n`).join('');
/** Rework puts two lines above these, and mends the second. */
const source = (isFixed: boolean) => `${isFixed ? "'use strict';\n\n" : ''}exports.double = (n) => {
  const twice = ${isFixed ? 'n' : 'Math.abs(n)'} * 2;
  if (n > 1000) {
    throw new RangeError('too large');
  }
  return twice;
};
`;

async function reworkedRun() {
  const play = calculator(`${NODE_TEST}settings:\n  mutants: 60s\n`, {
    implementation: async (cue) => ({
      ...(await HONEST.implementation(cue)),
      write: { 'src/double.js': source(cue.cycle > 0), ...UNIT_TEST },
    }),
    testing: (cue) => {
      const bugs = [
        bug({ location: 'src/double.js:2', tests: ['doubles a negative'] }),
        bug({ description: 'The limit is not documented', severity: 'low', location: 'src/double.js:3' }),
      ];
      const handoff = testing({ bugs_found: cue.cycle > 0 ? [] : bugs, test_files_created: Object.keys(EDGE_TEST) });
      return { write: EDGE_TEST, submit: { handoff, outcomes: passAll(cue) } };
    },
    review: (cue) => {
      const issues = [
        { ...issue('The name says little', 'low'), location: 'src/double.js:8' },
        { ...issue('add could use it', 'low'), location: 'src/add.js:1' },
        { ...issue('There is no changelog', 'low'), location: 'everywhere' },
      ];
      return { submit: { handoff: review({ issues }), outcomes: passAll(cue) } };
    },
  });
  return { root: play.root, id: (await play.start(TASK)).id };
}

async function givenRun() {
  const tests = { 'doubles two': 'assert.equal(double(2), 4);', 'doubles three': 'assert.equal(double(3), 6);' };
  const base = {
    ...SOURCE,
    'test/double.test.js': testFile(DOUBLE, tests),
    'old.txt': numbered(30),
    'gone.txt': 'Farewell\n',
    'run.sh': 'true\n',
  };
  const play = calculator(NODE_TEST, {}, base);
  writeFiles(play.root, {
    'test/double.test.js': testFile(DOUBLE, { 'doubles two': tests['doubles two'] }),
    'old.txt': null,
    'new.txt': numbered(30).replace('line 20', 'line twenty'),
    'gone.txt': null,
    'logo.png': Buffer.from([0, 1, 2, 0]),
    'huge.txt': numbered(60_000, 'row'),
  });
  chmodSync(join(play.root, 'run.sh'), 0o755);
  return { root: play.root, id: (await play.verify({ mutants: false })).id };
}

function writtenRun(...events: Parameters<typeof journalText>) {
  const root = folderWith({});
  writeChain(root, ID, { 'journal.jsonl': journalText(opening(), ...begin(0), ...events) });
  return { root, id: ID };
}

/** Every title, sentence, note and cell. */
function sayingsOf(document: Document): string[] {
  const texts = document.flatMap(({ title = '', blocks }, index) => [
    index === 0 ? '' : title,
    ...blocks.flatMap((block) => {
      if (block.kind === 'list') return block.items.flatMap(({ text, notes = [] }) => [text, ...notes]);
      if (block.kind === 'table') return block.rows.flat(1);
      return block.kind === 'commands' ? [] : [block.text];
    }),
  ]);
  return texts.flatMap((text) => plainText(text).split('\n')).filter(Boolean);
}

const letters = (text: string) =>
  text
    .replaceAll('<br>', '')
    .replace(/[^\p{L}\d]/gu, '')
    .toLowerCase();

describe.skipIf(lacks('chromium'))("a run's page", () => {
  let browser: Browser;
  let server: Awaited<ReturnType<typeof serveLocally>>;
  const runs: Record<string, { root: string; id: string }> = {};
  const roots: string[] = [];
  const urlOf = ({ root, id }: { root: string; id: string }, at = server) =>
    `${at.url}/projects/${projectAt(root).id}/runs/${id}`;
  const open = (name: string, query = '', options = {}) =>
    visit(browser, `${urlOf(runs[name])}${query}#key=${server.key}`, options);
  const fileOf = (page: Page, path: string) =>
    page.locator('.diff', { has: page.getByRole('heading', { name: path }) });
  /** The code that a mark is under, or "head". */
  const lineAbove = (page: Page, words: string) =>
    page
      .locator('.diff .marks', { hasText: words })
      .first()
      .evaluate((marks) => {
        const row = marks.previousElementSibling;
        return row?.matches('.line') ? `${row.classList[1]} ${row.textContent.trim()}` : 'head';
      });
  const focusedLine = (page: Page) =>
    page
      .locator('.line:focus-within')
      .innerText()
      .then((text) => text.trim());

  beforeAll(async () => {
    const word = { stage: 'review', cycle: 0 };
    const claims = [
      claim('AC1', {
        status: 'pass',
        judgement: { ...word, status: 'pass', note: 'I read it.' },
        missingTests: ['a lost test'],
      }),
      claim('AC2', { status: 'pass', doubt: 'misses_it', tests: ['a.test.js::idle'] }),
      claim('B1', {
        status: 'fail',
        severity: 'high',
        origin: 'regression',
        reply: { ...word, stage: 'implementation', status: 'fail', note: 'It cannot be done.' },
      }),
      claim('B2', { status: 'pass', verified: true, everFailed: true, tests: ['a.test.js::mended'] }),
      claim('G1'),
    ];
    const unchecked = calculator(`${NO_CHECKS}${pipeline('implementation')}`);
    const cleaned = calculator(`${NODE_TEST}${pipeline('implementation')}`);
    Object.assign(runs, {
      reworked: await reworkedRun(),
      given: await givenRun(),
      unchecked: { root: unchecked.root, id: (await unchecked.start(TASK)).id },
      cleaned: { root: cleaned.root, id: (await cleaned.start(TASK)).id },
      disputed: writtenRun(
        {
          type: 'note_received',
          note: { key: 'k', text: 'Keep it short', attachments: [], sentAt: '2026-03-01T12:00:00Z' },
        },
        finish({ out_of_scope: ['Strings'] }, claims),
        halt('needs_attention', 'cycle_limit'),
      ),
      failed: writtenRun(halt('failed', 'crashed', 'The client crashed.')),
      legacy: {
        root: folderWith({ [`.neuralrelay/handoffs/${ID}/01-ba-agent.json`]: '{"task_summary":"Old work"}' }),
        id: ID,
      },
    });
    // What `clean` leaves of a run.
    for (const gone of [
      join(cleaned.root, '.git/neuralrelay'),
      join(cleaned.root, '.neuralrelay/handoffs', runs.cleaned.id, 'evidence'),
    ])
      rmSync(gone, { recursive: true });
    writeChain(cleaned.root, runs.cleaned.id, { cleaned: '' });
    writeFiles(cleaned.root, { 'src/double.js': '// The work has moved on.\n' });
    roots.push(...Object.values(runs).map(({ root }) => root));
    [browser, server] = await Promise.all([launchBrowser(), serveLocally({ port: 0, roots, log: console.error })]);
  }, 400_000);
  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  test.each([
    ['reworked', ['fixed', 'testing says pass', 'Left out of scope']],
    [
      'disputed',
      [
        'Cited, and not found: a lost test',
        'implementation replied: It cannot be done.',
        'review says pass: I read it.',
        'fixed',
        'unproven',
        'Keep it short',
      ],
    ],
    ['given', ['doubles three']],
    ['unchecked', ['not verified']],
    ['cleaned', ['doubles two']],
    ['failed', ['The client crashed.']],
    ['legacy', ['Nothing was verified']],
  ])('gives the account of the %s run that the terminal and Markdown give', async (name, musts) => {
    const { run } = openChain({ root: runs[name].root, handoffDir: '.neuralrelay/handoffs' }, runs[name].id);
    const [onScreen, toPost] = [chainDocument(run, 0, { verbose: true }), chainPage(run, 0)];
    const page = await open(name);
    const shown = letters(await page.getByRole('main').textContent());
    const terminal = letters(terminalText(onScreen, { width: 2000, colour: false }));
    const markdown = letters(markdownText(toPost));
    const missingFrom = (text: string, sayings: string[]) => sayings.filter((one) => !text.includes(letters(one)));
    // A mere verify has an opening of its own.
    const said = [...sayingsOf(name === 'given' ? onScreen.slice(1) : onScreen), ...sayingsOf(toPost)];
    expect(missingFrom(shown, said)).toEqual([]);
    for (const text of [shown, terminal, markdown]) expect(missingFrom(text, musts)).toEqual([]);
    const status = await page.locator('.run-head [role=status]').innerText();
    expect(letters(status)).toBe(letters(run.selfReported?.status ?? statusWord(run)));
    expect([...(await accessibilityFaults(page)), ...(await faultsOfLayout(page))]).toEqual([]);
  });

  test('puts each mark at its line, though rework has moved the lines', async () => {
    const page = await open('reworked');
    expect(await lineAbove(page, 'The limit is not documented')).toBe('added if (n > 1000) {');
    expect(await lineAbove(page, 'The name says little')).toBe('added return twice;');
    expect(await lineAbove(page, 'No test ran')).toBe("added throw new RangeError('too large');");
    expect(await lineAbove(page, 'Every test still passes if')).toBe('added if (n > 1000) {');
    expect(await lineAbove(page, 'loses its sign')).toBe('head');
    expect(await fileOf(page, 'src/double.js').innerText()).toContain('At line 2 of another version');
    expect(await fileOf(page, 'src/add.js').innerText()).toMatch(/unchanged.*add could use it/s);
    expect(await page.locator('.card', { hasText: 'Look at first' }).textContent()).toContain('There is no changelog');
    await fileOf(page, 'src/double.js').scrollIntoViewIfNeeded();
    await page.locator('.hljs-keyword', { hasText: 'throw' }).waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  test('shows what one cycle or stage changed, with the marks at the lines that it had', async () => {
    const page = await open('reworked');
    const choose = async (label: string) => {
      await page.getByRole('combobox', { name: 'Part of the change' }).selectOption({ label });
      await settled(page);
    };
    await choose('Rework 1');
    expect(await page.locator('.diff h3').allInnerTexts()).toEqual(['src/double.js']);
    expect(await lineAbove(page, 'loses its sign')).toBe('removed const twice = Math.abs(n) * 2;');
    await page.locator('.change').scrollIntoViewIfNeeded();
    await page.locator('.removed .edited', { hasText: 'abs' }).waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await choose('implementation (2 of 4)');
    expect(await lineAbove(page, 'loses its sign')).toBe('added const twice = Math.abs(n) * 2;');
    expect(await lineAbove(page, 'The name says little')).toBe('added return twice;');
    expect(await lineAbove(page, 'No test ran')).toBe("added throw new RangeError('too large');");
    const wrong = await open('reworked', '?of=stage-99', { expected: /404/ });
    expect(await textOf(wrong)).toContain('No such stage or cycle');
  });

  test('leads from a claim to its test and to the lines that the test ran', async () => {
    const page = await open('reworked');
    const entry = page.locator('#claims li', { hasText: 'AC1 criterion' });
    await entry.getByRole('link', { name: 'test/double.test.js:5' }).click();
    expect(await focusedLine(page)).toContain('test("doubles two"');
    await entry.getByRole('link', { name: /^Ran \d changed lines/ }).click();
    const lit = (await page.locator('.line.lit').allTextContents()).join('\n');
    expect(lit).toMatch(/const twice.*return twice/s);
    expect(lit).not.toContain('throw');
    await page.getByRole('link', { name: 'src/add.js:1' }).click();
    expect(await focusedLine(page)).toContain('exports.add');
  });

  test('takes comments by keyboard and by click, and keeps them through a poll and a reload', async () => {
    const page = await open('reworked', '?file=src%2Fdouble.js&line=3');
    expect(await focusedLine(page)).toContain('exports.double');
    for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
    await page.keyboard.type('Use n / 0.5 <b>');
    await page.waitForResponse(urlOf(runs.reworked).replace('/projects', '/api/v1/projects'));
    await page.keyboard.type(' here');
    await page.keyboard.press('Escape');
    expect(await focusedLine(page)).toBe('const twice = n * 2;');
    await fileOf(page, 'src/double.js').getByRole('button', { name: 'Comment on added line 8' }).click();
    await page.keyboard.press('Escape');
    expect(await page.getByRole('textbox').count()).toBe(1);
    expect([...(await accessibilityFaults(page)), ...(await faultsOfLayout(page))]).toEqual([]);

    await page.reload();
    expect(await page.getByRole('textbox').inputValue()).toBe('Use n / 0.5 <b> here');
    expect(await textOf(page)).toContain('src/double.js:4 Remove const twice = n * 2; Use n / 0.5 <b> here');
    await page.getByRole('button', { name: 'Remove' }).last().click();
    await page.reload();
    await settled(page);
    expect(await page.getByRole('textbox').count()).toBe(0);
  });

  test('shows a given change, with renamed, deleted, binary and huge files', async () => {
    const page = await open('given');
    expect(await lineAbove(page, 'test gone')).toMatch(/^removed test\("doubles three"/);
    const renamed = fileOf(page, 'old.txt → new.txt');
    expect(await renamed.locator('.line:is(.added, .removed)').allTextContents()).toEqual(['line 20', 'line twenty']);
    await renamed.getByRole('button', { name: 'Whole file' }).click();
    await renamed.getByText('line 1', { exact: true }).waitFor();
    expect(await fileOf(page, 'logo.png').innerText()).toContain('A binary file.');
    expect(await fileOf(page, 'run.sh').innerText()).toContain('100644 → 100755');
    await page.getByRole('navigation', { name: 'Files' }).getByRole('link', { name: 'gone.txt' }).click();
    await page.locator('.removed', { hasText: 'Farewell' }).waitFor();

    expect(await fileOf(page, 'huge.txt').locator('.line').count()).toBe(0);
    const far = await open('given', '?file=huge.txt&line=59000');
    expect(await focusedLine(far)).toBe('row 59000');
    expect(await far.locator('.line').count()).toBeLessThan(6000);
  });

  test('says why a cleaned run and a 1.2 chain have no diff', async () => {
    expect(await textOf(await open('cleaned'))).toContain('they were cleaned');
    expect(await textOf(await open('legacy'))).toContain('kept no record of the change');
  });

  test("shows a live run's edits, and keeps a comment that is being typed as it goes on", async () => {
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    let wrote = () => {};
    const written = new Promise<void>((resolve) => (wrote = resolve));
    const play = calculator(`${NO_CHECKS}${pipeline('implementation')}`, {
      implementation: async (cue) => ({
        submit: (await HONEST.implementation(cue)).submit,
        async work(hands) {
          await hands.write('src/double.js', SOURCE['src/double.js']);
          wrote();
          await held;
          await hands.write('test/double.test.js', UNIT_TEST['test/double.test.js']);
        },
      }),
    });
    const [live, run] = [await serveLocally({ port: 0, roots: [play.root], log: console.error }), play.start(TASK)];
    await written;
    const page = await visit(browser, `${urlOf({ root: play.root, id: play.events[0].id }, live)}#key=${live.key}`);
    await page.getByRole('button', { name: 'Comment on added line 1' }).click();
    expect(await textOf(page)).toContain('Changed A src/double.js +1');
    await page.keyboard.type('So far');
    release();
    await run;
    await page.getByRole('status').getByText('Passed').waitFor();
    await fileOf(page, 'test/double.test.js').waitFor();
    await page.keyboard.type(', so good');
    expect(await page.getByRole('textbox').inputValue()).toBe('So far, so good');
    await page.close();
    await live.close();
  });
});
