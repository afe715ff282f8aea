import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { readSettings } from '../../../src/evidence/narrowing/settings.ts';

type Tables = [section: string, key: string, values: (string | number | boolean)[]][];

const name = fc.stringMatching(/^k[a-z_-]{1,6}$/);
const value = fc.oneof(fc.stringMatching(/^[\w #=,*./-]{1,10}$/), fc.constant('a #b'), fc.nat(), fc.boolean());
const tables = fc.uniqueArray(fc.tuple(name, name, fc.array(value, { maxLength: 3 })), {
  selector: ([section]) => section,
  minLength: 1,
  maxLength: 3,
});

const dataOf = (all: Tables) => Object.fromEntries(all.map(([section, key, values]) => [section, { [key]: values }]));
const toml = (all: Tables) =>
  all
    .map(([section, key, values]) => `[${section}] # it's so\n${key} = ${JSON.stringify(values, null, 2)} # "why"\n`)
    .join('');

it.each([
  ['a.json', (all: Tables) => `// Why.\n${JSON.stringify(dataOf(all), null, 2)}`],
  ['a.config.js', (all: Tables) => `export default ${JSON.stringify(dataOf(all))};`],
  ['a.yaml', (all: Tables) => stringify(dataOf(all))],
  ['a.toml', toml],
])('reads back any settings that are saved as %s', async (path, write) => {
  const saved = [fc.constantFrom('', '\uFEFF'), fc.constantFrom('\n', '\r\n')] as const;
  const property = fc.asyncProperty(tables, ...saved, async (all, mark, end) => {
    expect(await readSettings(path, mark + write(all).replaceAll('\n', end))).toEqual(
      all.flatMap(([section, key, values]) => values.map((one) => ({ keys: [section, key], value: String(one) }))),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
