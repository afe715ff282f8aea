#!/usr/bin/env node
// The build copies this to dist/cli.js. Most of the time of `status` would go on compiling it, so V8's compiled code
// is kept beside it, where that folder can be written. V8 refuses what another version of it made.
import { createRequire } from 'node:module';

async function status() {
  const require = createRequire(import.meta.url);
  const fs = require('node:fs');
  const filename = require.resolve('./status.cjs');
  const opened = fs.openSync(filename);
  // V8 tells one source from another only by its length.
  const cache = `${filename}.${fs.fstatSync(opened).mtimeMs}.cache`;
  const cachedData = fs.existsSync(cache) ? ifAllowed(() => fs.readFileSync(cache)) : undefined;
  const source = `(function (module, require, __filename) {${fs.readFileSync(opened, 'utf8')}\n})`;
  const script = new (require('node:vm').Script)(source, { filename, cachedData });
  const loaded = { exports: {} };
  script.runInThisContext()(loaded, require, filename);
  const exitCode = await loaded.exports.exitCode;
  if (exitCode === 0 && script.cachedDataRejected !== false) {
    const draft = `${filename}.${process.pid}.draft.cache`;
    ifAllowed(() => {
      fs.writeFileSync(fs.openSync(draft, 'w'), script.createCachedData(), { flush: true });
      fs.renameSync(draft, cache);
    });
  }
  return exitCode;
}

function ifAllowed(act) {
  try {
    return act();
  } catch {
    return undefined;
  }
}

process.exitCode = await (process.argv[2] === 'status' ? status() : (await import('./main.js')).exitCode);
