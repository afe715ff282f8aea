// `status` is run often, and most of its time is spent loading. Split to be shared among the commands, its code is in
// eighty modules. So it is also built alone, as one CommonJS file.
import type { BuildOptions, Plugin } from 'esbuild';

/** Packages that it needs only for a moved folder of runs, or for `--follow`. Each is built as a file of its own. */
export const SELDOM_NEEDED = ['yaml', 'log-update'];

const onlyStatus: Plugin = {
  name: 'only-status',
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ kind, path, importer }) => {
      if (SELDOM_NEEDED.includes(path)) return { path: `./${path}.cjs`, external: true };
      const isCommand = kind === 'dynamic-import' && /[/\\]cli[/\\](grammar[/\\].*|program\.ts)$/.test(importer);
      return isCommand && !path.endsWith('/status.ts') ? { external: true } : undefined;
    });
  },
};

// The library that wraps lines makes a segmenter as it loads, which is slow, and needs one only to break a long word.
const PRELUDE = `'use strict';
const OWN_URL = require('node:url').pathToFileURL(__filename).href;
function LazySegmenter(...options) {
  let made;
  return { segment: (text) => (made ??= new Intl.Segmenter(...options)).segment(text) };
}`;

export const STATUS_ALONE = {
  entryPoints: { status: 'src/cli/main.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': 'OWN_URL', 'Intl.Segmenter': 'LazySegmenter' },
  // A script that is compiled with a cache cannot `import`.
  supported: { 'dynamic-import': false },
  banner: { js: PRELUDE },
  plugins: [onlyStatus],
} satisfies BuildOptions;
