import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { folderWith } from '../../support/project.ts';

/** A package whose install script leaves the file `built` in the package, and one named like it in `marks`. */
export function packageThatBuilds(name: string, marks: string): Buffer {
  const postinstall = `touch built '${join(marks, name)}'`;
  const folder = folderWith({
    'package/package.json': JSON.stringify({ name, version: '1.0.0', scripts: { postinstall } }),
    'package/index.js': 'module.exports = 2;',
  });
  return execFileSync('tar', ['cz', 'package'], { cwd: folder });
}
