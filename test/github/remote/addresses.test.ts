import { describe, expect, it } from 'vitest';
import { readIssueAddress, readRepositoryAddress } from '../../../src/github/remote/addresses.ts';

const repository = { host: 'github.com', owner: 'acme', name: 'calc.js' };

describe("an issue's address", () => {
  it.each([
    ['12', null],
    [' #12 ', null],
    ['https://github.com/acme/calc.js/issues/12', repository],
    ['https://WWW.GitHub.com/acme/calc.js/issues/12/?x=1#issuecomment-3', repository],
  ])('may be %j', (given, where) => {
    expect(readIssueAddress(given)).toEqual({ repository: where, number: 12 });
  });

  it.each([
    '',
    '0',
    '-1',
    '--web',
    '1e3',
    '12 13',
    '9'.repeat(30),
    'file:///a/b/issues/1',
    'https://github.com/a/b/issues/1x',
  ])('may not be %j', (given) => {
    expect(() => readIssueAddress(given)).toThrow(/needs an issue's number or URL/);
  });
});

describe("a remote's address", () => {
  it.each([
    ['https://github.com/acme/calc.js', false],
    ['https://user:secret@github.com/acme/calc.js.git/', false],
    ['git@github.com:acme/calc.js.git', true],
    ['github.com:/acme/calc.js', true],
    ['ssh://git@github.com:22/acme/calc.js.git', true],
  ])('may be %j', (address, ssh) => {
    expect(readRepositoryAddress(address)).toEqual({ ...repository, ssh });
  });

  it.each(['/srv/calc.git', '../acme/calc', 'file:///acme/calc', 'C:/acme/calc'])('is no server in %j', (address) => {
    expect(readRepositoryAddress(address)).toBeNull();
  });
});
