import { dirname, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import * as z from 'zod';
import { findFiles } from './find-files.ts';
import { packageIn, textIn } from './project-files.ts';

/** The folders of the packages in an npm, pnpm or yarn monorepo, from its root. */
export function workspacesOf(folder: string): string[] {
  const patterns = [...(packageIn(folder)?.workspaces ?? []), ...pnpmPatterns(folder)];
  const isLeftOut = picomatch(patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1)));
  const members = patterns
    .filter((pattern) => !pattern.startsWith('!'))
    .flatMap((pattern) => findFiles(folder, `${pattern.replace(/\/$/, '')}/package.json`))
    .map((manifest) => relative(folder, dirname(manifest)).replaceAll(sep, '/'));
  return [...new Set(members)].filter((member) => member !== '' && !isLeftOut(member));
}

function pnpmPatterns(folder: string): string[] {
  try {
    return z.object({ packages: z.array(z.string()) }).parse(parse(textIn(folder, 'pnpm-workspace.yaml'))).packages;
  } catch {
    return [];
  }
}
