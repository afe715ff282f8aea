import { describe, expect, it } from 'vitest';
import { addHandoverGrammar, needsDraft, parseWithDrafts } from '../../../src/cli/plugin/handover/commands.ts';
import { draftIn } from '../../../src/cli/plugin/handover/hooks.ts';
import { referenceIn } from '../../../src/cli/plugin/handover/leaning.ts';
import { spends } from '../../../src/cli/plugin/handover/spending.ts';
import { helpText } from '../../../src/cli/plugin/wording.ts';
import { cliGrammar } from './grammar.ts';

const grammar = await cliGrammar();
addHandoverGrammar(grammar);
const parse = (typed: string) => parseWithDrafts(grammar, typed);

describe('a task', () => {
  it.each([
    'build what we just agreed',
    'implement what we’ve been discussing',
    'do what you suggested',
    'add the cache we talked about',
    'add retries as discussed',
    'as above, but for orders',
    'implement the plan',
    'implement the plan above',
    'implement the above',
    'go with option B',
    'option 2, but keep the old endpoint',
    'do step 1 and 2',
    'go with the second approach',
    'the first one',
    'use your approach for the parser',
    'apply your second suggestion',
    'fix the bugs you found',
    'fix the race that you pointed out in src/queue.ts',
    'fix the error I pasted',
    'migrate to the agreed schema',
    'add rate limiting per our discussion',
    'write it up from this conversation',
    'make those changes',
    'fix the crash from earlier',
    'do it',
    'Do it.',
    'build this',
    'fix that bug',
    'fix both',
    'fix all of them',
    'make it so',
    'ok, go ahead and implement that',
    "let's go with that",
    'now do the same for invoices',
    'same as for users',
    'this',
    'yes',
    'go ahead',
    'sounds good, but no new dependencies',
    'make the header match [Image #2]',
  ])('leans on the conversation: %s', (task) => {
    expect(referenceIn(task)).toBeDefined();
  });

  it.each([
    'add a --verbose flag',
    'Add double(n), which returns twice n',
    'CI is red on main. Make the tests pass.',
    'fix the parser so that it accepts tabs',
    'Add a cache to getUser. It should expire after 5 minutes.',
    'reject orders above 100 items',
    'move the logo above the title',
    'add a plan field to Subscription',
    'show the plan name on the billing page',
    'add an option to skip hidden files',
    'give the option a default',
    'add a conversation list to the chat sidebar',
    'store the chat history in SQLite',
    'support Node versions earlier than 20',
    'implement retries as described in docs/retry.md',
    'parse dates as proposed by RFC 3339',
    'change the label to "as we discussed"',
    'rename `this` to `self` in the generated code',
    'fix this: TypeError in src/cart.ts line 40',
    'we need CSV export for the orders page',
    'I want a dark mode toggle',
    'show an error if the user has not agreed to the terms',
    'return the first item of an empty list as undefined',
    'go through src/ and remove unused imports',
    'continue the upload after a network error',
    'handle duplicate SKUs',
    'upgrade React to 19',
    'Fix #42',
    '添加导出功能',
  ])('stands by itself: %s', (task) => {
    expect(referenceIn(task)).toBeUndefined();
  });
});

describe('who writes the task', () => {
  const [talked, fresh, script] = [
    { hasConversation: true, attended: true },
    { hasConversation: false, attended: true },
    { hasConversation: false, attended: false },
  ];

  it.each([
    ['start', talked, true],
    ['start', fresh, false],
    ['quick --worktree', talked, true],
    ['start "do it"', talked, true],
    ['start do it', script, false],
    ['start add a flag', talked, false],
    ['start --draft add a flag', talked, true],
    ['start "add a flag" --draft', fresh, true],
    ['start --as-is do it', talked, false],
    ['start --as-is do it', fresh, false],
    ['start --dry-run do it', talked, false],
    ['start --help', talked, false],
    ['start --issue 4', talked, false],
    ['start --issue 4 the way we agreed', talked, true],
    ['start --task-file task.md', talked, false],
    ['start match [Image #1]', fresh, true],
    ['start --attach [Image #1] add a header', fresh, true],
    ['resume --answer do it', talked, false],
  ])('%s, in %o: Claude is %s', (typed, session, byClaude) => {
    expect(needsDraft(parse(typed), session)).toBe(byClaude);
  });

  it.each([
    ['start build what we agreed --worktree --budget 3', ['--worktree', '--budget=3']],
    ['start as discussed, make --json print less', []],
    ['start add a flag --worktree', []],
  ])('%s has the flags %j', (typed, flags) => {
    expect(parse(typed).flags).toEqual(flags);
  });

  it('cannot be given a pasted image in a note', () => {
    expect(() => parse('resume --answer like [Image #1]')).toThrow(/Type the path/);
  });

  it('is nobody, where the task leans on nothing or the flags disagree', () => {
    expect(() => needsDraft(parse('start build what we agreed'), fresh)).toThrow(/"we agreed" seems to point/);
    expect(() => needsDraft(parse('start --draft --as-is x'), talked)).toThrow(/cannot go with --as-is/);
  });
});

describe("Claude's draft", () => {
  const block = (header: string, task = 'Add x') => `\`\`\`neuralrelay ${header}\n${task}\n\`\`\``;

  it("keeps the user's command and flags over Claude's", () => {
    const typed = parse('quick --budget 3 --allow "npm run e2e" do it');
    expect(draftIn(block('start --budget 99 --worktree --allow "npm run e2e"'), typed, grammar)).toMatchObject({
      path: ['quick'],
      flags: ['--budget=3', '--allow=npm run e2e', '--worktree'],
      operands: ['Add x'],
    });
  });

  it.each([
    ['the last of two', `${block('start', 'Old')}\n${block('start', 'New')}\nBye`, 'New'],
    ['with code in it', block('start', 'A\n```js\nb\n```\nC'), 'A\n```js\nb\n```\nC'],
    ['without the code after it', `\`${block('start')}\`\n\`\`\`sh\nls\n\`\`\``, 'Add x'],
    ['without what a terminal would hide', block('start', 'A\x1b[8m b\u202e\u{e0041}\r'), 'A b'],
  ])('is read %s', (_, reply, task) => {
    expect(draftIn(reply, undefined, grammar).operands).toEqual([task]);
  });

  it.each([
    block('start --permissions shell'),
    block('start --task-file other.md'),
    block('start --issue 4'),
    block('start more words'),
    block('undo'),
    block('start', ' '),
    '```neuralrelay start\nCut off',
  ])('is refused: %j', (reply) => {
    expect(() => draftIn(reply, undefined, grammar)).toThrow(/first line/);
  });
});

describe("Claude's shell command", () => {
  it.each([
    'neuralrelay start "add x"',
    'cd app && npx neuralrelay@latest quick x --detach',
    'node /opt/neuralrelay/dist/cli.js start x',
    'nohup "/usr/bin/neuralrelay" batch tasks.yaml &',
    'neuralrelay \\\n  start x',
    'neuralrelay start "add a --dry-run flag"',
    'neuralrelay start -- add --help',
    'neuralrelay start x --dry-run && neuralrelay start x',
    'sh -c "neuralrelay start x --dry-run; neuralrelay start x"',
    'echo "$(neuralrelay quick x)"',
    'neuralrelay resume --approve',
    'neuralrelay verify --review',
    'neuralrelay tell "also add y"',
    'neuralrelay compare tasks.yaml -y',
    'claude -p "/neuralrelay:start x"',
    'claude -p -c "/neuralrelay go 1a2b3c"',
    'echo "/neuralrelay start x" | claude -p',
  ])('spends: %s', (command) => {
    expect(spends(command)).toBe(true);
  });

  it.each([
    'neuralrelay status --json',
    'neuralrelay verify',
    'neuralrelay start "add x" --dry-run',
    'neuralrelay batch tasks.yaml --status',
    'neuralrelay start x --runner external',
    'neuralrelay resume --submission work.json',
    'cat neuralrelay.yaml',
    'cd neuralrelay && npm start',
    'grep -rn "neuralrelay start" docs',
    'git commit -m "Explain neuralrelay start; and more"',
  ])('is free: %s', (command) => {
    expect(spends(command)).toBe(false);
  });
});

it('the help is grouped as in a shell, with the commands for a draft among the everyday ones', () => {
  const help = helpText(grammar);
  const headings = (text: string) => text.match(/^[A-Z][\w ]+:$/gm)?.filter((one) => !/Options|Help/.test(one));
  expect(headings(help)).toEqual(headings(grammar.helpInformation()));
  expect(help.split('\n\n')[1]).toMatch(/^Hand over a task:\n.* start .* go \[code\].* drop /s);
});
