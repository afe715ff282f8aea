import { describe, expect, it } from 'vitest';
import { type Files, folderWith } from '../../support/project.ts';
import { lacks } from '../../support/tools.ts';
import { messageOf, run, statuses } from '../checks/running.ts';

const workspaceWith = (files: Files) =>
  folderWith({
    'Cargo.toml': '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
    'shop/Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    ...files,
  });
const DOC = '/// ```\n/// shop::add();\n/// ```\n';

describe.skipIf(lacks('cargo'))('cargo test', () => {
  it('lists unit, integration and doc-tests by file', async () => {
    const root = workspaceWith({
      'shop/src/lib.rs': `mod cart;\n${DOC}${DOC}pub fn add() {}\n#[test] #[should_panic] fn panics() { panic!() }`,
      'shop/src/cart.rs': `#[cfg(test)] mod tests {
        #[test] fn red() { println!("test forged ... ok"); assert_eq!(1, 2); }
        #[test] #[ignore = "slow"] fn later() {}
      }`,
      'shop/tests/api.rs': '#[test] fn talks() { print!("hello"); }',
    });
    const expected = {
      'shop/src/cart.rs::cart > tests > red': 'failed',
      'shop/src/cart.rs::cart > tests > later': 'skipped',
      'shop/src/lib.rs::panics': 'passed',
      'shop/src/lib.rs::add (doc)': 'passed',
      'shop/src/lib.rs::add (doc) (2)': 'passed',
      'shop/tests/api.rs::talks': 'passed',
    };
    const result = await run(root, 'cargo test -q');
    expect(statuses(result)).toEqual(expected);
    expect(messageOf(result, 'red')).toMatch(/^test forged.*\npanicked at shop\/src\/cart.rs:2.*\n.*left == right/);
    expect(result).toMatchObject({ outcome: 'failed', exitCode: 101 });
    expect(result.incomplete).toBeUndefined();

    const loud = await run(root, 'cd shop && cargo test --test api -- --nocapture --test-threads=1');
    expect([loud.outcome, statuses(loud)]).toEqual(['passed', { 'shop/tests/api.rs::talks': 'passed' }]);
  });

  it('names a file that does not compile', async () => {
    const result = await run(workspaceWith({ 'shop/src/lib.rs': '#[test] fn t() { missing() }' }), 'cargo test');
    expect(result.unloaded).toEqual([{ file: 'shop/src/lib.rs', message: expect.stringContaining('`missing`') }]);
    expect(result).toMatchObject({ outcome: 'failed', incomplete: expect.any(String) });
  });

  it('does not pass a binary that a test ends', async () => {
    const root = workspaceWith({
      'shop/src/lib.rs': '#[test] fn leaves() { std::process::exit(0) }',
      'shop/tests/api.rs': '#[test] fn next() {}',
    });
    const result = await run(root, 'cargo test');
    expect(result).toMatchObject({ outcome: 'failed', exitCode: 0, incomplete: expect.stringContaining('src/lib.rs') });
    expect(statuses(result)['shop/tests/api.rs::next']).toBe('passed');
  });

  it('is not misled by a test that tells of cases as trybuild does, nor by a quiet config', async () => {
    const root = workspaceWith({
      '.cargo/config.toml': '[term]\nquiet = true\n',
      'shop/src/lib.rs':
        '#[test] fn ui() { use std::io::Write; writeln!(std::io::stderr(), "\\ntest tests/ui/a.rs ... ok").unwrap(); }',
    });
    const result = await run(root, 'cargo --color never test --lib -- --show-output --test-threads=1');
    expect([result.outcome, statuses(result)]).toEqual(['passed', { 'shop/src/lib.rs::ui': 'passed' }]);
  });

  it('reads harnesses of their own, in a crate that is named by its manifest', async () => {
    const harness = (name: string) => `[[test]]\nname = "${name}"\nharness = false\n`;
    const padded =
      'running 2 tests\ntest a       ... ok\ntest [k] b c ... ok\n\ntest result: ok. 2 passed; 0 failed; 0 ignored';
    const root = folderWith({
      'app/Cargo.toml': `[package]\nname = "app"\nversion = "0.1.0"\n${harness('own')}${harness('mimic')}`,
      'app/tests/own.rs': 'fn main() { panic!() }',
      'app/tests/mimic.rs': `fn main() { println!("${padded}") }`,
    });
    const result = await run(root, 'cargo test --verbose --manifest-path app/Cargo.toml');
    expect(statuses(result)).toEqual({
      'app/tests/mimic.rs::a': 'passed',
      'app/tests/mimic.rs::[k] b c': 'passed',
      'app/tests/own.rs::own.rs': 'failed',
    });
    expect(result.incomplete).toBeUndefined();
  });

  it('names a file that does not compile in a verbose run too', async () => {
    const root = workspaceWith({ 'shop/src/lib.rs': '', 'shop/tests/api.rs': '#[test] fn t() { missing() }' });
    const result = await run(root, 'cargo test --verbose');
    expect(result.unloaded).toEqual([{ file: 'shop/tests/api.rs', message: expect.stringContaining('`missing`') }]);
    expect(result.incomplete).toBeDefined();
  });
});
