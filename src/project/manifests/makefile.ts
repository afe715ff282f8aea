import { type ReadIn, textIn } from './project-files.ts';

/** In the order in which make looks for them. */
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

const RULE = /^([\w./ -]+):(?!=)([^\n#]*).*\n?((?:\t.*\n?)*)/gm;

export function makefileIn(folder: string, read: ReadIn = textIn): { name: string; text: string } {
  const name = MAKEFILES.find((one) => read(folder, one) !== '') ?? 'Makefile';
  return { name, text: read(folder, name) };
}

/** What making a target runs, as shell scripts: each line of a recipe is one. Undefined where it has no rule. */
export function recipeOf(makefile: string, target: string): string[] | undefined {
  const rules = [...makefile.replaceAll('\r\n', '\n').replaceAll('\\\n', ' ').matchAll(RULE)];
  const rulesOf = (name: string): RegExpMatchArray[] =>
    rules.filter(([, targets = '']) => targets.split(' ').includes(name));
  const own = rulesOf(target);
  if (own.length === 0) return undefined;
  const needs = own
    .flatMap(([, , names = '']) => names.split(/\s+/))
    .filter((need) => need && rulesOf(need).length > 0);
  const lines = own
    .flatMap(([, , , recipe = '']) => recipe.split('\n').filter(Boolean))
    .map((line) => `${line.replace(/^\t[@+-]*/, '')}${/^\t[@+]*-/.test(line) ? ' || true' : ''}`);
  return [...needs.map((need) => `make ${need}`), ...lines].map((line) => line.replaceAll('$(MAKE)', 'make'));
}
