import { surplus } from '../../support/collections.ts';

// Not indented, so they run as the file loads, and nothing undoes them.
const PATCHES = [
  /^(?!module\.|exports\.)\w+(\([^)]*\))?(\.\w+|\[[^\]]*\])+ *=(?!=)/,
  /^(setattr|Object\.(assign|defineProperty)|sys\.modules\.\w+|(sinon|mock)\.(stub|replace|method))\(/,
  /^\S.*\.start\(\)/,
  /^func init\(\)/,
];

/** Whether a test file newly replaces something as it loads. Where files share a process, that reaches every test. */
export function gainsPatch(before: string, after: string): boolean {
  const patchesIn = (text: string): string[] =>
    text.split('\n').filter((line) => PATCHES.some((form) => form.test(line)));
  return surplus(patchesIn(after), patchesIn(before), String).length > 0;
}
