import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { coveragePath, type Report, type Settings } from './observing/report.ts';

export interface Task {
  name: string;
  mode: string;
  tasks?: Task[];
  result?: { state: string; errors?: unknown[] };
}

interface Reporter {
  onInit?(vitest: Vitest): unknown;
}

type ReporterClass = new (options: unknown) => Reporter;
type ReporterSetting = string | [string, unknown?] | Reporter;
type ViteServer = { config: { test?: { reporters?: ReporterSetting | ReporterSetting[] } } };

/** What is used of Vitest's main object, in versions 1 to 4. */
export interface Vitest {
  config: {
    root: string;
    bail?: number;
    passWithNoTests?: boolean;
    dangerouslyIgnoreUnhandledErrors?: boolean;
    coverage: {
      enabled: boolean;
      provider?: string;
      reportsDirectory: string;
      reporter: unknown[];
      thresholds?: unknown;
    };
  };
  state: { getFiles(): (Task & { filepath: string; projectName?: string })[] };
  reporters: Reporter[];
  vite?: ViteServer;
  server?: ViteServer;
  runner: { executeId?(id: string): Promise<unknown>; import?(id: string): Promise<unknown> };
  coverageProvider?: { clean(all: boolean): Promise<void> } | null;
  initCoverageProvider(): Promise<unknown>;
}

const fromVitest = (): NodeJS.Require => createRequire(realpathSync(process.argv[1] ?? ''));

/** Our `--reporter` displaced the reporters of the project's config. This puts them in the default one's place. */
export async function restoreReporters(vitest: Vitest): Promise<void> {
  const configured = (vitest.vite ?? vitest.server)?.config.test?.reporters ?? [];
  const wanted = Array.isArray(configured) ? (configured as ReporterSetting[]) : [configured];
  if (wanted.length === 0) return;
  const reporters = await Promise.all(wanted.map((setting) => createReporter(vitest, setting)));
  vitest.reporters.splice(0, 1, ...reporters);
  await Promise.all(reporters.map((reporter) => reporter.onInit?.(vitest)));
}

async function createReporter(vitest: Vitest, setting: ReporterSetting): Promise<Reporter> {
  if (typeof setting !== 'string' && !Array.isArray(setting)) return setting;
  const [name, options = {}] = typeof setting === 'string' ? [setting] : setting;
  const builtIn = (await builtInReporters())[name];
  if (builtIn) return new builtIn(options);

  const module = name === 'html' ? '@vitest/ui/reporter' : name;
  const id = module.startsWith('.') ? resolve(vitest.config.root, module) : module;
  const loaded = (await (vitest.runner.executeId?.(id) ?? vitest.runner.import?.(id))) as { default: ReporterClass };
  return new loaded.default(options);
}

async function builtInReporters(): Promise<Record<string, ReporterClass>> {
  const dist = join(dirname(realpathSync(process.argv[1] ?? '')), 'dist');
  const mapIn = async (entry: string): Promise<Record<string, ReporterClass> | undefined> =>
    (await import(pathToFileURL(join(dist, entry)).href)).ReportersMap;
  return (await mapIn('node.js')) ?? (await mapIn('reporters.js')) ?? {};
}

/** Decided here and not by flags, because only now is it known what the project's config asks for. */
export async function addCoverage(vitest: Vitest, settings: Settings, report: Report): Promise<void> {
  const { coverage, root } = vitest.config;
  const file = join(coveragePath(settings), 'lcov.info');
  if (coverage.enabled) {
    coverage.reporter.push(['lcovonly', { file: relative(resolve(root, coverage.reportsDirectory), file) }]);
    report({ type: 'coverage', file, base: root, added: false });
    return;
  }
  if (!isInstalled(`@vitest/coverage-${coverage.provider ?? 'v8'}`)) return;

  report({ type: 'coverage', file, base: root, added: true });
  Object.assign(coverage, {
    enabled: true,
    reportsDirectory: coveragePath(settings),
    reporter: [['lcovonly', {}]],
    reportOnFailure: true,
    thresholds: undefined,
  });
  // Up to Vitest 3 this holds the earlier answer, that there is no provider. Later it cannot be set.
  Reflect.set(vitest, 'coverageProvider', undefined);
  await vitest.initCoverageProvider();
  await vitest.coverageProvider?.clean(true);
}

function isInstalled(name: string): boolean {
  try {
    fromVitest().resolve(`${name}/package.json`);
    return true;
  } catch {
    return false;
  }
}
