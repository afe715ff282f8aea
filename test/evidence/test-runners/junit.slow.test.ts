import { describe, expect, it } from 'vitest';
import { type Files, folderWith } from '../../support/project.ts';
import { checkOf, messageOf, run, statuses } from '../checks/running.ts';

const WRITES = checkOf('mkdir -p out && cp made.xml out/TEST-a.xml', { junit: '**/TEST-*.xml' });
const report = (xml: string, files: Files = {}) => run(folderWith({ 'made.xml': xml, ...files }), WRITES);
const GREEN = '<testsuite tests="1"><testcase classname="A" name="t"/></testsuite>';

describe('JUnit dialects', () => {
  it('reads Maven, with a rerun test counted once', async () => {
    const file = 'src/test/java/com/shop/CartTest.java';
    const result = await report(
      `<?xml version="1.0" encoding="UTF-8"?><testsuite name="com.shop.CartTest" tests="4" errors="1">
        <testcase name="adds" classname="com.shop.CartTest"><flakyFailure message="once"/></testcase>
        <testcase name="throws" classname="com.shop.CartTest$Empty"><error message="no &#27;items">\u0000</error></testcase>
        <testcase name="later" classname="com.shop.CartTest"><skipped/></testcase>
      </testsuite>`,
      { [file]: '', 'src/test/java/com/other/CartTest.java': '' },
    );
    expect(statuses(result)).toEqual({
      [`${file}::CartTest > adds`]: 'passed',
      [`${file}::CartTest > Empty > throws`]: 'failed',
      [`${file}::CartTest > later`]: 'skipped',
    });
    expect(messageOf(result, 'throws')).toBe('no items');
    expect(result).toMatchObject({ outcome: 'failed', exitCode: 0 });
    expect(result.incomplete).toBeUndefined();
  });

  it.each([
    ['Gradle', '<testcase name="adds()" classname="com.shop.CartTest"/>', 'com.shop.CartTest::adds'],
    [
      'RSpec',
      '<testcase classname="spec.cart_spec" name="Cart adds" file="./spec/cart_spec.rb"/>',
      'spec/cart_spec.rb::Cart adds',
    ],
    [
      'PHPUnit',
      '<testsuite file="tests/CartTest.php"><testsuite><testcase name="testAdds with data set #0" classname="Shop.CartTest"/></testsuite></testsuite>',
      'tests/CartTest.php::CartTest > testAdds with data set #0',
    ],
    [
      '.NET',
      '<testcase classname="Shop.CartTests" name="Shop.CartTests.Adds(n: 1)"/>',
      'Shop.Tests/CartTests.cs::CartTests > Adds(n: 1)',
    ],
  ])('reads %s', async (_dialect, tests, id) => {
    const xml = `\uFEFF<testsuites><testsuite>${tests}</testsuite></testsuites>`;
    const result = await report(xml, { 'Shop.Tests/CartTests.cs': '' });
    expect([result.outcome, statuses(result)]).toEqual(['passed', { [id]: 'passed' }]);
  });
});

describe('a report that cannot be trusted', () => {
  it.each([
    ['cut short', GREEN.slice(0, -5)],
    ['empty', ''],
    ['of another kind', '<html/>'],
    ['short of its count', GREEN.replace('"1"', '"2"')],
    ['silent on a failure', GREEN.replace('tests=', 'failures=')],
  ])('is no pass when %s', async (_kind, xml) => {
    expect(await report(xml)).toMatchObject({ outcome: 'failed', incomplete: expect.stringMatching(/^out\/TEST-a/) });
  });

  it.each([{}, { 'r.xml': GREEN }])('is no pass when missing or stale', async (files) => {
    const result = await run(folderWith(files), checkOf('true', { junit: 'r.xml' }));
    expect(result).toMatchObject({ outcome: 'failed', tests: null, incomplete: expect.stringContaining('r.xml') });
  });

  it('takes a class that two modules have for that of the module with the report', async () => {
    const result = await report(GREEN, { 'out/src/A.java': '', 'other/src/A.java': '' });
    expect(statuses(result)).toEqual({ 'out/src/A.java::A > t': 'passed' });
  });

  it('reads the fresh reports and not the one of a deleted class', async () => {
    const result = await report(GREEN, { 'out/TEST-a.xml': GREEN, 'out/TEST-old.xml': GREEN.replace('"A"', '"Old"') });
    expect(statuses(result)).toEqual({ 'A::t': 'passed' });
  });
});
