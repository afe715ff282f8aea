import { describe, expect, it } from 'vitest';
import { withoutTests } from '../../../src/evidence/sources/without-tests.ts';
import { nameParts, type TestResult, testId } from '../../../src/protocol/evidence.ts';

/**
 * Each line of `marked` starts with a sign: a space where the file had it before, `+` where it was added and stays,
 * and `-` where it was added and is to go.
 */
function versions(marked: string): { earlier: string; text: string; expected: string } {
  const lines = marked.split('\n').slice(1);
  const only = (signs: string) =>
    lines.flatMap((line) => (signs.includes(line[0] ?? ' ') ? `${line.slice(1)}\n` : [])).join('');
  return { earlier: only(' '), text: only(' +-'), expected: only(' +') };
}

const resultsIn = (file: string, names: string[]): TestResult[] =>
  names.map((name) => ({ file, name, title: nameParts(name).at(-1) ?? name, status: 'passed' }));

async function cut(path: string, text: string, earlier: string | null, unwanted: string[], kept: string[] = []) {
  const tests = { unwanted: resultsIn(path, unwanted), kept: resultsIn(path, kept) };
  const result = await withoutTests({ path, text, earlier }, tests);
  const went = tests.unwanted.filter((one) => result.removed.includes(testId(one))).map(({ name }) => name);
  return { text: result.text, went };
}

const CASES: Record<string, { path: string; marked: string; unwanted: string[]; kept: string[]; stay?: string[] }> = {
  'a suite with its hooks, helpers and imports': {
    path: 'a.test.ts',
    marked: `
-import { join } from 'node:path';
 import {
-  beforeEach,
   describe,
   it,
 } from 'vitest';
+import { shared } from './shared.ts';

-const ROOT = '/tmp';
-
-/** Where it goes. */
-function place(name: string) {
-  return join(ROOT, name, shared);
-}
-
 describe('old', () => {
-  // A bug.
-  it('first', () => {}); // Really.
-
   it('same', () => {});
+
+  it('kept', () => shared);
-
-  for (const n of [1, 2]) {
-    it(\`counts \${n}\`, () => {});
-  }
 });
-
-describe('new', () => {
-  beforeEach(() => place('x'));
-  it('same', () => {});
-});`,
    unwanted: ['old > first', 'old > counts 1', 'old > counts 2', 'new > same'],
    kept: ['old > same', 'old > kept'],
  },
  'rows of old and new tables': {
    path: 'a.test.js',
    marked: `
 it.each([
   ['a', 1],
-  // Odd.
-  ['a b', 2],
+  ['c', 3],
 ])('reads %s as %i', () => {});
+const cases = [
-  { name: 'x' },
+  { name: 'y' },
+  { name: 'z' },
+];
+cases.forEach(({ name }) => {
+  it(\`writes \${name}\`, () => {});
+  it(\`copies \${name}\`, () => {});
+});`,
    unwanted: ['reads a b as 2', 'writes x', 'copies x', 'writes y', 'reads a as 1'],
    kept: ['reads c as 3', 'copies y', 'writes z', 'copies z'],
    stay: ['writes y', 'reads a as 1'],
  },
  'pytest and unittest': {
    path: 'test_a.py',
    marked: `
-import os.path
 import unittest
+
+import pytest


-@pytest.fixture
-def home():
-    return os.path.sep
-
-
-# Slow.
-@pytest.mark.usefixtures("home")
-def test_home():
-    assert 1
-
-
+@pytest.mark.parametrize("text,parts", [
-    ("a;b", ["a", "b"]),
+    ("a", ["a"]),
-    pytest.param("", [], id="empty"),
+])
+def test_split(text, parts):
+    assert text
+
+
 class Old(unittest.TestCase):
-    # First.
-    def test_first(self):
-        self.check()
-
     def test_old(self):
         pass
-
-    def check(self):
-        pass
-
-
-class New(unittest.TestCase):
-    def setUp(self):
-        pass
-
-    def test_old(self):
-        pass`,
    unwanted: ['test_home', 'test_split[a;b-parts0]', 'test_split[empty]', 'Old > test_first', 'New > test_old'],
    kept: ['test_split[a-parts1]', 'Old > test_old'],
  },
  'Go, with rows, subtests, a type and its methods': {
    path: 'a_test.go',
    marked: `
 package a

 import (
-	"net/url"
-	"strings"
 	"testing"
-
-	"gopkg.in/yaml.v3"
 )

-type fake struct{}
-
-func (f *fake) Read() { yaml.Marshal(url.URL{}) }
-
 func TestOld(t *testing.T) {
-	long := strings.Repeat("a", 9)
 	for _, c := range []struct{ name, url string }{
 		{"plain", "a"},
-		{"very long", long},
+		{"very", "b"},
 	} {
 		url := c.url
 		t.Run(c.name, func(t *testing.T) { use(url) })
 	}
-	t.Run("by hand", func(t *testing.T) {})
 }
-
-// TestNew is new.
-func TestNew(t *testing.T) { use(&fake{}) }`,
    unwanted: ['TestOld > very_long', 'TestOld > by_hand', 'TestNew'],
    kept: ['TestOld > plain', 'TestOld > very'],
  },
  'inline modules of Rust': {
    path: 'src/lib.rs',
    marked: `
 pub fn one() {}
+pub fn two() {}
+
+#[cfg(test)]
+mod tests {
+    use super::*;
-    use std::collections::HashMap;
+
+    const NAME: &str = "a";
+
-    /// Panics.
-    #[test]
-    #[should_panic]
-    fn panics() {
-        assert!(HashMap::new().contains_key(NAME));
-    }
-
+    #[test]
+    fn stays() {
+        println!("{NAME}");
+    }
+}
-
-#[cfg(test)]
-mod more {
-    use super::*;
-
-    #[test]
-    fn goes() { two() }
-}`,
    unwanted: ['tests > panics', 'more > goes'],
    kept: ['tests > stays'],
  },
  Java: {
    path: 'ATest.java',
    marked: `
-import java.util.List;
 import org.junit.Test;

 class ATest {
-  private final List<String> names = List.of();
-
+  @Test
+  void stays() {}
-
-  @Test
-  void goes() { names.size(); }
 }`,
    unwanted: ['ATest > goes'],
    kept: ['ATest > stays'],
  },
  'not a suite that gives other results, nor an old comment': {
    path: 'a.test.js',
    marked: `
 // Old.
-it('first', () => {});
+describe('new', () => {
+  behavesLikeAList();
-  it('goes', () => {});
+});`,
    unwanted: ['first', 'new > goes'],
    kept: ['new > has a length'],
  },
};

describe('withoutTests', () => {
  it.each(Object.entries(CASES))('takes out %s', async (_, { path, marked, unwanted, kept, stay = [] }) => {
    const { earlier, text, expected } = versions(marked);
    const went = unwanted.filter((name) => !stay.includes(name));
    expect(await cut(path, text, earlier, unwanted, kept)).toEqual({ text: expected, went });
    const windows = (unix: string) => `\uFEFF${unix.replaceAll('\n', '\r\n')}`;
    expect(await cut(path, windows(text), windows(earlier), unwanted, kept)).toEqual({ text: windows(expected), went });
  });

  it.each([
    [
      'a.test.js',
      "import { a, b, c, d } from 'x';\nit('k', () => b);\n",
      "it('g', () => a(c, d));\n",
      'import { b } from',
    ],
    ['a.test.js', "const { a, b } = require('x');\nit('k', () => a);\n", "it('g', () => b);\n", 'const { a } = '],
    ['test_a.py', 'from x import a, b as c\ndef test_k(): a\n', 'def test_g(): c\n', 'from x import a\n'],
    ['a.rs', 'use x::{a, b};\n#[test]\nfn k() { b() }\n', '#[test]\nfn g() { a() }\n', 'use x::b;\n'],
  ])('takes single names out of an import in %s', async (path, stays, goes, expected) => {
    const prefix = path.endsWith('.py') ? 'test_' : '';
    expect((await cut(path, stays + goes, null, [`${prefix}g`], [`${prefix}k`])).text).toContain(expected);
  });

  it('gives back the earlier file when all that was added goes, and its imports when they do', async () => {
    const earlier = 'package a\n\nimport "testing"\n\nfunc TestOld(t *testing.T) {}';
    const grown = earlier.replace('"testing"', '(\n\t"fmt"\n\t"testing"\n)');
    const text = `${grown}\n\n// More.\n\nfunc TestNew(t *testing.T) { fmt.Println() }\n`;
    expect((await cut('a_test.go', text, earlier, ['TestNew'], ['TestOld'])).text).toBe(earlier);
    const more = await cut('a_test.go', `${text}\nfunc TestKept() {}\n`, earlier, ['TestNew'], ['TestOld', 'TestKept']);
    expect(more.text).toContain(earlier);
  });

  it('has no text for a file that was made for those tests alone', async () => {
    const text = "vi.mock('x');\nit('a', () => {});\n";
    expect(await cut('a.test.js', text, null, ['a'])).toEqual({ text: null, went: ['a'] });
  });

  it.each([
    ['an old test', 'a.test.js', "it('a', () => f(2));\n", "it('a', () => f(1));\n", []],
    ['an old test under a new title', 'a.test.js', "it('a', () => f(x, 2));\n", "it('b', () => f(x, 1));\n", []],
    ['one of two with the same title', 'a.test.js', "it('a', () => f());\nit('a', () => g());\n", '', []],
    ['a test that a helper declares', 'a.test.js', "function f() {\n  it('a', () => {});\n}\nf();\n", '', []],
    ['a test around a kept one', 'a.test.js', "test('a', (t) => {\n  t.test('b', () => {});\n});\n", '', ['a > b']],
    ['a file that does not parse', 'a.test.js', "it('a', () => {});\nit('b', ( => {\n", '', []],
    ['a call that only looks like one', 'a.test.js', "slow('a', (done) => {\n  test.expect(200, done);\n});\n", '', []],
    ['a file with no grammar', 'a_spec.rb', "it 'a' do\nend\n", null, []],
    [
      'the only method of an old class',
      'test_a.py',
      'class A:\n    def test_a(self): pass\n',
      'class A:\n    pass\n',
      [],
    ],
  ])('leaves %s', async (_, path, text, earlier, kept) => {
    const unwanted = [path.endsWith('.py') ? 'A > test_a' : 'a'];
    expect(await cut(path, text, earlier, unwanted, kept)).toEqual({ text, went: [] });
  });
});
