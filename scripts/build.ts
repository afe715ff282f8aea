import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import writeFileAtomic from 'write-file-atomic';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  outdir: 'dist',
  write: false,
} satisfies BuildOptions;

// A `*.program.ts` is run by Node on its own, or loaded into a user's test runner, so it carries all that it needs.
const programs = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.program.ts'))
  .map((file) => ({ in: join('src', file), out: basename(file, '.program.ts') }));

const results = await Promise.all([
  // Split, so that a command loads only its own code.
  build({ ...common, entryPoints: { cli: 'src/cli/main.ts' }, format: 'esm', splitting: true, packages: 'external' }),
  build({ ...common, entryPoints: programs, format: 'cjs', outExtension: { '.js': '.cjs' } }),
]);

// `--keep` leaves old chunks for a CLI that is running from this checkout and has yet to load them.
if (!process.argv.includes('--keep')) rmSync('dist', { recursive: true, force: true });
mkdirSync('dist', { recursive: true });
for (const file of results.flatMap((result) => result.outputFiles)) {
  writeFileAtomic.sync(file.path, Buffer.from(file.contents), { mode: 0o755, fsync: false });
}
