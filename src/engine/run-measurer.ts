import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOG_FOLDER } from '../chain/layout.ts';
import { detectChecks } from '../evidence/checks/detect.ts';
import { type MeasureRequest, Measurer, type MeasurerOptions } from '../evidence/measurer.ts';
import type { Repository } from '../project/git/repository.ts';
import type { Measurement } from '../protocol/evidence.ts';
import type { GivenChange } from '../protocol/given.ts';
import type { Plan } from '../protocol/plan.ts';
import { mayRunTests } from '../protocol/proof.ts';
import type { TreeId } from '../protocol/tree.ts';
import { GivenMeasurer } from './given/measure.ts';

export interface Taken {
  measurement: Measurement;
  /** The tree as the checks left it. */
  treeAfter: TreeId;
}

/** A `Measurer` for one run: it shows what it is doing, and measures the base beside a stage that only reads. */
export class RunMeasurer {
  private readonly measurer: Measurer;
  private readonly options: MeasurerOptions;
  private inCopy: GivenMeasurer | undefined;
  private readonly passing = new Set<string>();
  private readonly closing = new AbortController();
  private base: Promise<Taken> | undefined;
  private doing: string | undefined;
  private watcher: ((doing: string) => void) | undefined;

  constructor(
    private readonly repository: Repository,
    options: { plan: Plan; folder: string; signal: AbortSignal },
  ) {
    const logFolder = join(options.folder, LOG_FOLDER);
    mkdirSync(logFolder, { recursive: true });
    // Logs hold whatever commands printed. A team that commits its chains should not commit those by accident.
    writeFileSync(join(logFolder, '.gitignore'), '*\n');
    const { mutantsMs = process.env.NEURALRELAY_MUTANTS === 'off' ? 0 : null } = options.plan.settings;
    this.options = {
      repository,
      checks: options.plan.checks,
      fileRules: options.plan.settings.files,
      mutantsMs: mutantsMs ?? undefined,
      logFolder,
      cacheFolder: join(repository.root, '.neuralrelay', 'cache'),
      signal: AbortSignal.any([options.signal, this.closing.signal]),
      onCheck: (name, doing) => {
        this.doing = `${name}: ${doing}`;
        this.watcher?.(this.doing);
      },
      onTestPassed: (name) => this.passing.add(name),
    };
    this.measurer = new Measurer(this.options);
  }

  /** Begins at the first call, on `tree` or else the tree as it is. Later calls get the same result. */
  measureBase(tree?: TreeId): Promise<Taken> {
    if (this.base === undefined) {
      const start = tree === undefined ? this.repository.snapshot() : Promise.resolve(tree);
      this.base = this.take(start.then((base) => this.measurer.measureBase(base)));
      // Whoever needs the result awaits it, and gets the error then.
      this.base.catch(() => {});
    }
    return this.base;
  }

  /** Whether every check that may run tests has passed one, although it may not have ended. */
  isPassingTests(): boolean {
    const suites = (this.options.checks ?? detectChecks(this.repository.root)).filter(mayRunTests);
    return suites.length > 0 && suites.every(({ name }) => this.passing.has(name));
  }

  measure(request: MeasureRequest): Promise<Taken> {
    return this.take(this.measurer.measure(request));
  }

  /** For a run that was given a change. Given only the tree that has it, measures its base. */
  async measureGiven(given: GivenChange, request: MeasureRequest | TreeId): Promise<Taken> {
    this.inCopy ??= new GivenMeasurer(given, this.options);
    const measurement = await (typeof request === 'string'
      ? this.inCopy.measureBase(request)
      : this.inCopy.measure(request));
    this.doing = undefined;
    return { measurement, treeAfter: measurement.tree };
  }

  /** Tells `watcher` what is being run until `taking` settles. */
  async watch(taking: Promise<Taken>, watcher: (doing: string) => void): Promise<Taken> {
    this.watcher = watcher;
    try {
      if (this.doing !== undefined) watcher(this.doing);
      return await taking;
    } finally {
      this.watcher = undefined;
    }
  }

  /** Ends any check that is still running. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.base?.catch(() => {});
    await this.inCopy?.close();
  }

  private async take(measuring: Promise<Measurement>): Promise<Taken> {
    const measurement = await measuring;
    this.doing = undefined;
    return { measurement, treeAfter: await this.repository.snapshot() };
  }
}
