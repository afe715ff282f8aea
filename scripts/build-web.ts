import { type BuildResult, build, type Plugin } from 'esbuild';

const SOURCE = 'src/dashboard/web';

/** The page shares the terminal's words for figures, whose files also hold functions that need Node. Those drop out. */
const withoutNode: Plugin = {
  name: 'without-node',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false }));
  },
};

/** The dashboard's page, as the files of dist/web. Nothing is written. */
export async function buildWeb(): Promise<BuildResult<{ write: false; metafile: true }>> {
  const result = await build({
    entryPoints: [
      { in: `${SOURCE}/main.tsx`, out: 'app' },
      { in: `${SOURCE}/pages/run/colours.worker.ts`, out: 'colours' },
      { in: `${SOURCE}/styles/app.css`, out: 'app' },
      { in: `${SOURCE}/index.html`, out: 'index' },
      { in: `${SOURCE}/icon.svg`, out: 'icon' },
    ],
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir: 'dist/web',
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox124', 'safari17.5'],
    plugins: [withoutNode],
    write: false,
    metafile: true,
  });
  const [needed] = Object.values(result.metafile.outputs).flatMap(({ imports }) => imports);
  if (needed) throw new Error(`The dashboard's page uses ${needed.path}, which a browser does not have.`);
  return result;
}
