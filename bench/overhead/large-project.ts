import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { PROJECT } from '../../test/support/calculator.ts';
import { git, scratchFolder } from '../../test/support/project.ts';
import { NO_CHECKS } from './relay.ts';

const FILES_IN_FOLDER = 25;
const FOLDERS_IN_PACKAGE = 20;
const FUNCTIONS_IN_FILE = 12;
const CALLERS = 5;

export const CALLER_NAME = 'usesDouble';

/** About 1.5 KB of JavaScript, unlike any other file's. One in five is a test. */
function generated(serial: number): [string, string] {
  const functions = Array.from({ length: FUNCTIONS_IN_FILE }, (_, at) => {
    const name = createHash('sha1').update(`${serial} ${at}`).digest('hex').slice(0, 12);
    return `function f${name}(items) {\n  return items.filter((item) => item.kind === '${name}').map((item) => item.size + ${at});\n}\n`;
  });
  const folder = Math.floor(serial / FILES_IN_FOLDER);
  const place = `packages/package-${Math.floor(folder / FOLDERS_IN_PACKAGE)}/folder-${folder}`;
  return [`${place}/module-${serial}${serial % 5 === 0 ? '.test' : ''}.js`, functions.join('\n')];
}

/** The calculator among `size` other files, a few of which call `double`. Its objects are packed, as a clone's are. */
export function largeProject(size: number): string {
  const callers = Array.from({ length: CALLERS }, (_, at) => [
    `packages/package-${at}/caller.js`,
    `function ${CALLER_NAME}${at}(n) {\n  return double(n) + ${at};\n}\n`,
  ]);
  const files = [
    ...Object.entries({ ...PROJECT, ...NO_CHECKS }),
    ...callers,
    ...Array.from({ length: size }, (_, serial) => generated(serial)),
  ];
  const commit = 'commit refs/heads/main\ncommitter test <test@example.invalid> 0 +0000\ndata 0\n';
  const entries = files.map(([path, text]) => `M 644 inline ${path}\ndata <<END\n${String(text)}\nEND\n`);
  const root = scratchFolder();
  git(root, 'init', '--quiet', '--initial-branch=main');
  // Without deltas: in a real history, a file is seldom stored as a change to its neighbour.
  execFileSync('git', ['fast-import', '--quiet', '--depth=0'], { cwd: root, input: commit + entries.join('') });
  git(root, 'reset', '--quiet', '--hard');
  return root;
}
