import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from '../src/support/package-files.ts';

const files = readdirSync(packageFile('src'), { recursive: true, encoding: 'utf8' })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => ({ file, text: readFileSync(packageFile('src', file), 'utf8') }));

/** Each import that goes from one folder to a sibling of it, at any depth. */
const crossings = files.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)].flatMap(([, specifier]) => {
    const [a, b] = [file, posix.join(posix.dirname(file), specifier)].map((path) => path.split('/').slice(0, -1));
    const depth = a.findIndex((name, at) => name !== b[at]);
    if (depth < 0 || depth >= b.length || b[0] === '..') return [];
    return { file, from: a.slice(0, depth + 1).join('/'), to: b.slice(0, depth + 1).join('/') };
  }),
);

it('imports only from folders that the architecture page lists further down', () => {
  const page = readFileSync(packageFile('docs', 'architecture.md'), 'utf8');
  const order = [...page.matchAll(/^\| `(\w+)\/` \|/gm)].map(([, folder]) => folder);
  expect(order.toSorted()).toEqual(readdirSync(packageFile('src')).toSorted());
  const upwards = crossings.filter(({ from, to }) => !from.includes('/') && order.indexOf(to) < order.indexOf(from));
  expect(upwards).toEqual([]);
});

it('defines each exported name once', () => {
  const names = files.flatMap(({ text }) => [
    ...new Set(text.match(/(?<=^export (async )?(function\*?|const|class|interface|type) )\w+/gm)),
  ]);
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

it('asks which system it is on in one place', () => {
  const asks = /process\.platform|import \{[^}]*\bplatform\b[^}]*\} from 'node:(os|process)'/;
  expect(files.filter(({ text }) => asks.test(text)).map(({ file }) => file)).toEqual([
    'processes/platforms/current.ts',
  ]);
});

it('imports zod in the form that lets the bundle drop what is unused', () => {
  expect(files.filter(({ text }) => /import \{.*\bz\b.*from 'zod'/.test(text)).map(({ file }) => file)).toEqual([]);
});

it('has no cycle between sibling folders', () => {
  const reaches = (start: string, goal: string) => {
    const reached = new Set([start]);
    for (const folder of reached) for (const { from, to } of crossings) if (from === folder) reached.add(to);
    return reached.has(goal);
  };
  const pairs = new Map(crossings.map((crossing) => [`${crossing.from} ${crossing.to}`, crossing]));
  expect([...pairs.values()].filter(({ from, to }) => reaches(to, from))).toEqual([]);
});
