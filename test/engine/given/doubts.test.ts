import { expect, it } from 'vitest';
import { replacesPackage } from '../../../src/engine/given/doubts.ts';

it.each([
  ['an upgrade', '    "left": "^1.0.0",', '    "left": "^2.0.0",', true],
  ['a package after the last', '    "left": "^1.0.0"', '    "left": "^1.0.0",\n+    "right": "^1.0.0"', false],
  ['a release', '  "version": "1.0.0",', '  "version": "1.1.0",', false],
  ['a newer Python', '    python_requires=">=3.5",', '    python_requires=">=3.7",', false],
  ['a classifier', '    "Programming Language :: Python :: 3.5",', '    "Typing :: Typed",', false],
])('tells whether %s replaces a package', (_, before, after, expected) => {
  expect(replacesPackage(`@@ -1 +1 @@\n-${before}\n+${after}\n`)).toBe(expected);
});
