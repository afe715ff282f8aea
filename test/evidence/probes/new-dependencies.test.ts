import { expect, it } from 'vitest';
import { newDependencies } from '../../../src/evidence/probes/new-dependencies.ts';

const version = (text) => (text === null ? null : { mode: '100644', blob: text });

async function subjects(path, before, after) {
  const change = { path, before: version(before), after: version(after) };
  const found = await newDependencies({ base: { files: [change] }, read: async (stored) => stored?.blob ?? '' });
  return found.map(({ subject }) => subject);
}

it.each([
  [
    'packages/a/package.json',
    '{"dependencies": {"old": "1", "swapped": "1"}}',
    '{"devDependencies": {"old": "2", "zod": "^4", "own": "workspace:*", "swapped": "npm:other@1"}, "scripts": {"a": "b"}}',
    'zod, swapped from other',
  ],
  ['package.json', null, '{"dependencies": {"@a/b": "1"}}', '@a/b'],
  [
    'pyproject.toml',
    '[project]\ndependencies = ["Old_One"]',
    '[project]\ndependencies = [\n  "old-one>=2",\n  "httpx[http2]>=1,<2", # why\n]\n[dependency-groups]\ndev = ["ruff", {include-group = "a"}]',
    'httpx, ruff',
  ],
  ['pyproject.toml', '', '[tool.poetry.group.dev.dependencies]\npython = "^3"\nblack = { version = "1" }', 'black'],
  ['requirements-dev.txt', 'a==1\n', '# note\n-r base.txt\na==2\nb>=1\n', 'b'],
  [
    'Cargo.toml',
    '[dependencies]\nold = "1"',
    `[dependencies]\nold = "2"\nserde = { version = "1" }\n[features]\nx = ["y"]\n[target.'cfg(unix)'.dependencies]\nlibc = "1"`,
    'serde, libc',
  ],
  [
    'go.mod',
    'go 1.22\n',
    'go 1.22\nrequire a.io/x v1.0.0\nrequire (\n\tb.io/y v1.2.0\n\tc.io/z v1.0.0 // indirect\n)\n',
    'a.io/x, b.io/y',
  ],
  [
    'pom.xml',
    '',
    '<artifactId>own</artifactId><dependency>\n<groupId>g</groupId>\n<artifactId>gson</artifactId>',
    'gson',
  ],
  ['app/build.gradle.kts', '', 'implementation("com.google:gson:2.1")\n// api("a.b:c:1")', 'com.google:gson'],
])('names what is new in %s', async (path, before, after, names) => {
  expect(await subjects(path, before, after)).toEqual([`${names} (${path})`]);
  expect(await subjects(path, before, `\uFEFF${after.replaceAll('\n', '\r\n')}`)).toEqual([`${names} (${path})`]);
  expect(await subjects(path, after, after)).toEqual([]);
  expect(await subjects(path, after, null)).toEqual([]);
});
