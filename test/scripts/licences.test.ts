import { describe, expect, it } from 'vitest';
import { licences } from '../../scripts/licences.ts';
import { type Files, folderWith } from '../support/project.ts';

function installed(name: string, files: Files, dependencies = {}): Files {
  const all = { ...files, 'package.json': JSON.stringify({ name, version: '1.0.0', dependencies }) };
  return Object.fromEntries(Object.entries(all).map(([file, text]) => [`node_modules/${name}/${file}`, text]));
}

function noticesFor(file: string, ...packages: Files[]): string {
  const root = folderWith(Object.assign({}, ...packages)).replaceAll('\\', '/');
  return licences([`${root}/src/ours.ts`, `${root}/node_modules/${file}`]);
}

describe("the package's licence notices", () => {
  it('cover a bundled package, its parts and what it may have built in, and no other', () => {
    const notices = noticesFor(
      '@acme/chart/dist/all.js',
      installed('@acme/chart', { LICENSE: 'By Ann', 'lib/LICENSE.md': 'By Bo', NOTICE: 'By Cy' }, { inner: '1' }),
      installed('inner', { 'Readme.md': '# inner\n\n## License\n\nCopyright Di' }),
      installed('unused', { LICENSE: 'By Ed' }),
    );
    expect(notices).toMatch(/== @acme\/chart 1.0.0 ==\n\nBy Ann\nBy Cy\nBy Bo\n\n== inner 1.0.0 ==\n\nCopyright Di\n$/);
  });

  it('stop the build for a package that has none', () => {
    const bare = installed('bare', { 'README.md': '## License\n\nMIT' });
    expect(() => noticesFor('bare/index.js', bare)).toThrow('bare has no licence text');
  });

  it("name a grammar's author, and stop the build for one that is not known", () => {
    const grammars = installed('grammars', { LICENSE: 'By whoever compiled them' });
    expect(noticesFor('grammars/tree-sitter-java.wasm', grammars)).toMatch(/Ayman Nadeem\s+Permission is hereby/);
    expect(() => noticesFor('grammars/tree-sitter-ruby.wasm', grammars)).toThrow('tree-sitter-ruby has no licence');
  });
});
