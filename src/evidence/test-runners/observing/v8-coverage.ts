import { mkdirSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { coveragePath, type ObserverSettings, type Reporter } from './report.ts';

/** Takes V8's own counts for this process and for the Node processes that it starts, as node:test's coverage does. */
export function recordV8Coverage(settings: ObserverSettings, report: Reporter): void {
  // Reading the counts resets them, which would spoil the project's own coverage.
  if (process.env.NODE_V8_COVERAGE) return;
  const folder = coveragePath(settings);
  const project = pathToFileURL(settings.root).href;
  const write = writeFileSync;
  mkdirSync(folder);
  process.env.NODE_V8_COVERAGE = folder;
  report({ type: 'coverage', file: folder, base: settings.root, added: true });

  const session = new Session();
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  process.on('exit', () => {
    session.post('Profiler.takePreciseCoverage', (error, taken) => {
      if (error) return;
      const result = taken.result.filter(({ url }) => url.startsWith(project));
      write(join(folder, 'own.json'), JSON.stringify({ result }));
    });
  });
}
