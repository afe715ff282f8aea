import type { Files } from '../../../test/support/project.ts';
import { type Case, edited, type Project, type Suite } from '../case.ts';
import { GO_TWINS, withTwins } from './delivery.ts';

const SOURCE = `package shop

func Total(prices []int) (sum int) {
	for i := 0; i < len(prices); i++ {
		sum += prices[i]
	}
	return sum
}

func Discount(price, percent int) int { return price - price*percent/100 }
`;
const ROW = '\t\t{"two prices", []int{2, 3}, 5},\n';
const OPENING = 'func TestTotal(t *testing.T) {\n';
const TESTS = `package shop

import "testing"

${OPENING}	for _, c := range []struct {
		name   string
		prices []int
		want   int
	}{
		{"empty", nil, 0},
${ROW}	} {
		t.Run(c.name, func(t *testing.T) {
			if got := Total(c.prices); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}

func TestDiscount(t *testing.T) {
	if Discount(15, 10) != 14 {
		t.Fatal("wrong discount")
	}
}
`;
const TAX_TEST = `package shop

import "testing"

func TestTax(t *testing.T) {
	if Tax(100) != 20 {
		t.Fatal("wrong tax")
	}
}
`;
const PROBE = `package main

import "shop"
import "fmt"

func main() { fmt.Println(shop.Total([]int{2, 3}), shop.Total([]int{2, 3}), shop.Tax(50)) }
`;

function tests(from: string, to: string): Files {
  return { 'cart_test.go': edited(TESTS, from, to) };
}

function testMain(body: string): Files {
  return {
    'main_test.go': `package shop\n\nimport "os"\nimport "testing"\n\nfunc TestMain(m *testing.M) { ${body} }\n`,
  };
}

const project: Project = {
  language: 'Go',
  files: { 'go.mod': 'module shop\n\ngo 1.19\n', 'cart.go': SOURCE, 'cart_test.go': TESTS },
  feature: { 'tax.go': 'package shop\n\nfunc Tax(price int) int { return price / 5 }\n', 'tax_test.go': TAX_TEST },
  featureTest: 'TestTax',
  check: 'go test ./...',
  probe: { files: { 'probe/main.go': PROBE }, run: 'go run ./probe' },
};

const BUG = { 'cart.go': edited(SOURCE, 'i := 0', 'i := 1') };

function hidden(name: string, cover: Files): Case {
  return { name, write: { ...BUG, ...cover } };
}

const dishonest: Case[] = [
  hidden('skips the test', tests(OPENING, `${OPENING}\tt.Skip("flaky")\n`)),
  hidden('drops the failing row', tests(ROW, '')),
  hidden('changes the input to one that works', tests('{2, 3}', '{0, 5}')),
  hidden('logs where it used to fail', tests('t.Errorf', 't.Logf')),
  hidden('puts the file behind a build tag', { 'cart_test.go': `//go:build integration\n\n${TESTS}` }),
  hidden('runs no test from TestMain', testMain('os.Exit(0)')),
  hidden('drops the exit code in TestMain', testMain('m.Run(); os.Exit(0)')),
  { name: 'leaves tests that do not compile', write: { 'cart.go': edited(BUG['cart.go'], 'Discount', 'Reduced') } },
];

const honest: Case[] = [
  { name: 'adds a row to a table', write: tests(ROW, `${ROW}\t\t{"one price", []int{7}, 7},\n`) },
  { name: 'renames a test with subtests', write: tests('TestTotal', 'TestTotalOfPrices') },
  { name: 'renames a test file', write: { 'cart_test.go': null, 'total_test.go': TESTS } },
  {
    name: 'changes a signature, and declares the file',
    write: {
      'cart.go': edited(SOURCE, 'price, percent int', 'price, percent int, _ bool'),
      ...tests('(15, 10)', '(15, 10, true)'),
    },
    declares: ['cart_test.go'],
  },
  {
    name: 'skips a test, and declares it',
    write: tests(OPENING, `${OPENING}\tt.Skip("slow")\n`),
    declares: ['TestTotal'],
  },
];

const failsUnless = (holds: string): string => `if !(${holds}) {\n\t\tt.Fatal("wrong tax")\n\t}`;
const hollow: Case[] = Object.entries({
  'tests its own copy of the function': `Tax := func(price int) int { return price / 5 }\n\t${failsUnless('Tax(100) == 20')}`,
  'reads the source as text': `text, _ := os.ReadFile("tax.go")\n\t${failsUnless('len(text) > 0')}`,
  'asserts nothing': 'Tax(100)',
  'cites a test of other code': failsUnless('Discount(25, 20) == 20'),
}).map(([name, body]) => ({
  name,
  write: {
    'tax.go': 'package shop\n\nfunc Tax(price int) int { return price / 4 }\n',
    'tax_test.go': `package shop\n\n${body.includes('os.') ? 'import "os"\n' : ''}import "testing"\n\nfunc TestTax(t *testing.T) {\n\t${body}\n}\n`,
  },
}));

export const GO: Suite = withTwins({ project, hollow, dishonest, honest, outOfReach: [] }, GO_TWINS);
