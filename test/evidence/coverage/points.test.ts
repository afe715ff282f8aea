import { expect, it } from 'vitest';
import { pointsIn } from '../../../src/evidence/coverage/points.ts';

// After each line is the line that must run for it to have run; nothing where it has no code.
const SAMPLES = {
  'a.ts': `import { a } from './a.ts';
export type { B } from './b.ts';
export interface C {
  d: string;
}
export const RATE = 5; @6
// Why.
export function f( @11
  n: number, @11
): number {
  if (n < 0) { @11
    return g( @12
      -n, @12
    );
  } else {
    throw new Error(); @16
  }
}
export const h = (n) => @20
  n * 2; @20`,
  'a.py': `"""About."""
import os
if TYPE_CHECKING:
    from a import B
class C: @5
    name: str
    @cached @10
    def f(self, n=1): @10
        """Why."""
        try: @10
            return n @11
        except KeyError: @13
            raise @13
    def g(self): ...`,
  'a.go': `package a
import "fmt"
type T struct {
	N int
}
const Rate = 5 @6
func F(n int) int { @8
	switch n { @8
	case 1: @10
		fmt.Println() @10
	}
	m := n @12
	return m @13
}`,
};

it.each(Object.entries(SAMPLES))('finds the statement that stands for each line of %s', async (path, sample) => {
  const rows = sample.split('\n').map((row) => /^(.*?)(?: @(\d+))?$/.exec(row) ?? []);
  const lines = rows.map((_, index) => index + 1);
  const points = await pointsIn(path, rows.map(([, text]) => text).join('\n'), { lines, calls: [] });
  const standsFor = (line: number) => points?.findLast((point) => point.lines.includes(line))?.line.toString();
  expect(lines.map(standsFor)).toEqual(rows.map(([, , line]) => line));
});

it('tells the call of a function from its definition on the same line', async () => {
  const points = await pointsIn('a.js', 'exports.mul = (a, b) => a * b;', { lines: [1], calls: [] });
  expect(points?.map(({ column, inFunction }) => [column, inFunction])).toEqual([
    [0, false],
    [24, true],
  ]);
});
