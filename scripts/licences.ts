// The notices that must go with other people's code in dist.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { upwards } from '../src/support/folders.ts';
import { packageFile } from '../src/support/package-files.ts';

/** `@vscode/tree-sitter-wasm` only compiles these, and has none of their authors' notices. All are under MIT. */
const GRAMMAR_COPYRIGHTS: Record<string, string> = {
  'tree-sitter-bash': '(c) 2017 Max Brunsfeld',
  'tree-sitter-go': '(c) 2014 Max Brunsfeld',
  'tree-sitter-java': '(c) 2017 Ayman Nadeem',
  'tree-sitter-javascript': '(c) 2014 Max Brunsfeld',
  'tree-sitter-python': '(c) 2016 Max Brunsfeld',
  'tree-sitter-rust': '(c) 2017 Maxim Sokolov',
  'tree-sitter-tsx': '(c) 2017 Max Brunsfeld',
  'tree-sitter-typescript': '(c) 2017 Max Brunsfeld',
};

/** By package, the code that it has built in and neither depends on nor gives a notice for. All is under MIT. */
const BUILT_IN_COPYRIGHTS: Record<string, Record<string, string>> = {
  '@secretlint/secretlint-rule-preset-recommend': {
    '@textlint/regexp-string-matcher': '(c) 2018 azu',
    'escape-string-regexp': '(c) Sindre Sorhus <sindresorhus@gmail.com> (https://sindresorhus.com)',
    lodash:
      'jQuery Foundation and other contributors <https://jquery.org/>\n' +
      'Based on Underscore.js, copyright Jeremy Ashkenas, DocumentCloud and Investigative Reporters & Editors',
  },
  undici: { llhttp: '© 2018 Fedor Indutny' },
};

interface Manifest {
  name: string;
  version: string;
  dependencies?: Record<string, string>;
}

/** For the packages that these files come from. Throws where one has no notice. */
export function licences(files: readonly string[]): string {
  const folders = new Set(
    files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []).map((path) => resolve(path)),
  );
  // A package that is published as a bundle holds those that it depends on, and the build sees none of their files.
  for (const folder of folders) for (const dependency of dependenciesOf(folder)) folders.add(dependency);
  const grammars = files.filter((file) => /^tree-sitter-.*\.wasm$/.test(basename(file)));
  const notices = [...[...folders].toSorted().flatMap(noticesOf), ...grammars.map(grammarNotice)];
  return ['The files in this folder include code from these packages, or may.\n', ...notices].join('\n');
}

function manifestOf(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;
}

function dependenciesOf(folder: string): string[] {
  const names = Object.keys(manifestOf(folder).dependencies ?? {}).filter((name) => !name.startsWith('@types/'));
  const places = upwards(folder).map((above) => join(above, 'node_modules'));
  return names.flatMap((name) => places.map((place) => join(place, name)).find(existsSync) ?? []);
}

function noticesOf(folder: string): string[] {
  const { name, version } = manifestOf(folder);
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8');
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => !file.includes('node_modules'))
    .toSorted();
  const texts = files.filter((file) => /^(licen[cs]e|notice)[^.]*(\.md|\.txt)?$/i.test(basename(file))).map(read);
  const readme = files.find((file) => /^readme\.md$/i.test(file));
  const text = texts.join('\n') || (readme && /^#+ licen[cs]e\s(.*copyright.*)/ims.exec(read(readme))?.[1]);
  if (!text) throw new Error(`${name} has no licence text to ship with it. Make it external.`);
  const builtIn = Object.entries(BUILT_IN_COPYRIGHTS[name] ?? {});
  return [notice(`${name} ${version}`, text), ...builtIn.map(([part, holder]) => mit(`${part}, in ${name}`, holder))];
}

function grammarNotice(file: string): string {
  const name = basename(file, '.wasm');
  const holder = GRAMMAR_COPYRIGHTS[name];
  if (holder === undefined) throw new Error(`${name} has no licence text to ship with it. Add it to this script.`);
  return mit(name, holder);
}

function mit(title: string, holder: string): string {
  return notice(title, readFileSync(packageFile('LICENSE'), 'utf8').replace(/^Copyright .*/m, `Copyright ${holder}`));
}

function notice(title: string, text: string): string {
  return `== ${title} ==\n\n${text.trim()}\n`;
}
