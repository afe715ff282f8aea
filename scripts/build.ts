import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import writeFileAtomic from 'write-file-atomic';
import { GRAMMARS } from '../src/project/syntax/parse.ts';
import { SELDOM_NEEDED, STATUS_ALONE } from './build-status.ts';
import { buildWeb } from './build-web.ts';
import { licences } from './licences.ts';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  outdir: 'dist',
  write: false,
  metafile: true,
} satisfies BuildOptions;

// A `*.program.ts` is run by Node on its own, or loaded into a user's test runner, so it carries all that it needs.
const programs = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.program.ts'))
  .map((file) => ({ in: join('src', file), out: basename(file, '.program.ts') }));

// The CommonJS packages in the bundle look for these, which a module does not have.
const COMMONJS_GLOBALS = `import { createRequire as requireFrom } from 'node:module';
const require = requireFrom(import.meta.url);
const __filename = import.meta.filename;`;

// The package of grammars is three times the size of those that are used.
const grammars = [...new Set(Object.values(GRAMMARS)), 'bash'].map(
  (name) => `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`,
);
const wasm = ['node_modules/web-tree-sitter/web-tree-sitter.wasm', ...grammars];

const results = await Promise.all([
  build({
    ...common,
    entryPoints: { main: 'src/cli/main.ts' },
    format: 'esm',
    // So that a command loads only its own code.
    splitting: true,
    // Packages are bundled, since Node is slow to load hundreds of files. The first of these finds a binary beside
    // itself, and `pg` asks for the second only in Cloudflare's workers.
    external: ['libsql', 'pg-cloudflare'],
    banner: { js: COMMONJS_GLOBALS },
  }),
  build({ ...common, ...STATUS_ALONE }),
  build({
    ...common,
    entryPoints: { action: 'action/main.ts' },
    format: 'esm',
    banner: { js: COMMONJS_GLOBALS },
  }),
  build({
    ...common,
    entryPoints: [...programs, ...SELDOM_NEEDED.map((name) => ({ in: name, out: name }))],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
  }),
  buildWeb(),
]);

const notices = licences([...results.flatMap((result) => Object.keys(result.metafile.inputs)), ...wasm]);

// `--keep` leaves old chunks for a CLI that is running from this checkout and has yet to load them.
if (!process.argv.includes('--keep')) rmSync('dist', { recursive: true, force: true });
for (const folder of ['web', 'grammars']) mkdirSync(join('dist', folder), { recursive: true });
for (const file of wasm)
  writeFileAtomic.sync(join('dist', 'grammars', basename(file)), readFileSync(file), { fsync: false });
// The entries come last, so that a CLI which starts meanwhile finds every chunk that it names.
const files = results.flatMap((result) => result.outputFiles);
const isEntry = ({ path }: { path: string }): boolean => ['main.js', 'status.cjs'].includes(basename(path));
for (const file of [...files.filter((one) => !isEntry(one)), ...files.filter(isEntry)]) {
  writeFileAtomic.sync(file.path, Buffer.from(file.contents), { mode: 0o755, fsync: false });
}
writeFileAtomic.sync(join('dist', 'cli.js'), readFileSync('scripts/cli-entry.mjs'), { mode: 0o755, fsync: false });
writeFileAtomic.sync(join('dist', 'LICENSES.txt'), notices, { fsync: false });
