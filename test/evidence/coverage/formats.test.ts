import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseCobertura, parseGoProfile, parseLcov } from '../../../src/evidence/coverage/read-coverage.ts';

type Lines = [line: number, count: number][];

const SEEDED = { seed: 1, numRuns: 100 };
const lines = fc.uniqueArray(fc.tuple(fc.integer({ min: 1, max: 500 }), fc.nat()), {
  selector: ([line]) => line,
  minLength: 1,
});
const name = fc.oneof(fc.stringMatching(/^\w[\w :,./é-]{0,12}\.go$/), fc.constant('end_of_record.go'));
const files = fc.uniqueArray(fc.tuple(name, lines), { selector: ([path]) => path, maxLength: 4 });

const lcov = (path: string, hits: Lines) => [`SF:${path}`, ...hits.map((hit) => `DA:${hit.join()}`), 'end_of_record'];
const profile = (path: string, hits: Lines) => hits.map(([line, count]) => `${path}:${line}.2,${line}.9 1 ${count}`);
const cobertura = (path: string, hits: Lines) => [
  `<class filename="${path}"><lines>`,
  ...hits.map(([line, count]) => `<line number="${line}" hits="${count}"/>`),
  '</lines></class>',
];
const hitsIn = (written: [string, Lines][]) =>
  written.flatMap(([path, hits]) => hits.map(([line, count]) => ({ path, line, count })));
const parseClasses = (text: string) =>
  parseCobertura(`<coverage><packages><package><classes>${text}</classes></package></packages></coverage>`).hits;

it.each([
  ['lcov', lcov, parseLcov],
  ['a Go profile', profile, parseGoProfile],
  ['Cobertura', cobertura, parseClasses],
])('reads back any hits that are written as %s', (_format, write, read) => {
  const property = fc.property(files, fc.constantFrom('\n', '\r\n'), (written, end) => {
    const text = written.flatMap(([path, hits]) => write(path, hits)).join(end);
    expect([...read(text)]).toEqual(hitsIn(written));
  });
  fc.assert(property, SEEDED);
});

it('reads only the whole records of lcov that is cut short', () => {
  const property = fc.property(files, fc.nat(), (written, cut) => {
    const text = written.flatMap(([path, hits]) => lcov(path, hits)).join('\n');
    const read = [...parseLcov(text.slice(0, cut % (text.length + 1)))];
    expect(read).toEqual(hitsIn(written.slice(0, new Set(read.map(({ path }) => path)).size)));
  });
  fc.assert(property, SEEDED);
});
