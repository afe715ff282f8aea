import { homedir } from 'node:os';
import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { afterEach, describe, expect, it, vi } from 'vitest';
import type { Run } from '../../src/chain/run.ts';
import { pullRequestWording } from '../../src/github/pull-request-text.ts';
import type { Claim } from '../../src/protocol/claims.ts';
import { folderWith } from '../support/project.ts';
import { begin, billed, claim, finish, halt, runAfter } from '../views/runs.ts';

const repository = { host: 'github.com', owner: 'acme', name: 'shop' };
const store = {
  root: `${folderWith({ 'my_project (2)/README.md': '' })}/my_project (2)`,
  handoffDir: '.neuralrelay/handoffs',
};

function wording(claims: Claim[], fields: Partial<Run> = {}) {
  const run = runAfter(...begin(0), billed(1000, 1.25), finish({ summary: 'The story' }, claims), halt('approved'));
  return pullRequestWording({ ...run, ...fields }, store, repository);
}

function issueIn(where: object): Run['issue'] {
  const fields = { number: 7, url: '', title: 'A title', text: 'Private words', note: '', leftOut: [] };
  return { ...fields, repository: { ...repository, ...where } };
}

function rendered(node: { type?: string; value?: string; children?: object[] }): string {
  return node.value ?? (node.children ?? []).map(rendered).join(node.type === 'root' ? '\n' : '');
}

afterEach(() => void vi.unstubAllEnvs());

describe("a pull request's wording", () => {
  it('has the cost, what is open, and each criterion with its tests, before the story', async () => {
    const { body } = await wording([
      claim('AC1', { status: 'pass', verified: true, tests: ['doubles two'] }),
      claim('G1'),
    ]);
    expect(body).toMatch(/\$1\.25[^]*Left for you to check[^]*G1[^]*AC1.*doubles two[^]*The story/);
  });

  it.each([
    [{}, 'Closes #7'],
    [{ name: 'SHOP' }, 'Closes #7'],
    [{ name: 'tracker' }, 'Closes acme/tracker#7'],
    [{ host: 'git.example.com' }, '# Run 20260301-120000: approved, not verified'],
  ])('closes its own issue, in %j, and does not copy it', async (where, firstLine) => {
    const { title, body } = await wording([], { task: 'A title\n\nPrivate words', issue: issueIn(where) });
    expect([title, body.split('\n')[0], body.includes('Private')]).toEqual(['Address "A title"', firstLine, false]);
  });

  it('mentions no one and refers to nothing, whatever the text', async () => {
    const live = ['@', '&#64;', '#', 'GH-', 'gh-', 'a/b#', 'https://github.com/a/b/issues/', 'fixes '];
    const pieces = fc.constantFrom(...live, 'octo', '12', '\\', '`', '*', '_', '<b>', '\n', '\x1b[0m', '\u202e', '\0');
    await fc.assert(
      fc.asyncProperty(fc.array(pieces, { maxLength: 8 }), async (parts) => {
        const text = parts.join('');
        const { title, body } = await wording([claim('AC1', { text, verified: true, tests: [text] })], { task: text });
        expect([title, body, rendered(fromMarkdown(body))].join('\n')).not.toMatch(/@\w|(#|gh-|issues\/)\d/i);
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  it('names no folder or secret of this machine', async () => {
    vi.stubEnv('SOME_API_KEY', 'dummy_secret_value').stubEnv('MAX_TOKENS', 'a plain setting');
    const text = `${store.root}/src/a.js in ${store.root}, ${homedir()}/.npmrc, dummy_secret_value, a plain setting`;
    const { title, body } = await wording([claim('AC1', { text })], { task: text });
    const expected = 'src/a.js in ., ~/.npmrc, ***, a plain setting';
    expect(title).toContain(expected);
    expect(rendered(fromMarkdown(body))).toContain(`open | ${expected}`);
  });

  it("keeps within GitHub's limits, losing some of what is verified and not what is open", async () => {
    const verified = Array.from({ length: 300 }, (_, at) =>
      claim(`AC${at + 1}`, { text: '語'.repeat(200), status: 'pass', verified: true }),
    );
    const { title, body } = await wording([...verified, claim('B1')], { task: 'word '.repeat(100) });
    expect(title.length).toBeLessThanOrEqual(100);
    expect(Buffer.byteLength(body)).toBeGreaterThan(60_000);
    expect(Buffer.byteLength(body)).toBeLessThanOrEqual(65_000);
    expect(body).toMatch(/Text of B1[^]*\|\n\n\(\d+ more lines left out for length\. .*chain 20260301-120000/);
  });
});
