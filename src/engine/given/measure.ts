// Every check of a run that was given a change runs in a copy: the base is not on disk, both sides must be measured
// in the same place to be compared, and a check that writes must not write the user's files.
import { detectChecks } from '../../evidence/checks/detect.ts';
import { type MeasureRequest, Measurer, type MeasurerOptions } from '../../evidence/measurer.ts';
import { withPlaces } from '../../evidence/places.ts';
import { findLeak } from '../../evidence/runs/scratch.ts';
import { treeMoves } from '../../project/copy/carry.ts';
import { pythonOrigin } from '../../project/copy/python.ts';
import { relocate } from '../../project/copy/relocation.ts';
import { openStandingCopy, type StandingCopy } from '../../project/copy/standing-copy.ts';
import type { OnDisk, Repository } from '../../project/git/repository.ts';
import type { Measurement } from '../../protocol/evidence.ts';
import type { GivenChange } from '../../protocol/given.ts';
import type { Check } from '../../protocol/plan.ts';
import { proofOf, runsTests } from '../../protocol/proof.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { UserError } from '../../support/errors.ts';
import { doubtsOf } from './doubts.ts';
import { type Recall, recallOf } from './recall.ts';

export class GivenMeasurer {
  private copy: StandingCopy | undefined;
  /** What was found out for the base, until the change has been measured too. */
  private first: { tree: TreeId; onDisk: OnDisk; recall: Recall } | undefined;
  /** Whether anything has run since the copy was filled. */
  private hasRun = true;

  constructor(
    private readonly given: GivenChange,
    private readonly options: MeasurerOptions,
  ) {}

  /** With the checks of its own config too, so that a change which drops or narrows one is seen to. */
  async measureBase(changed: TreeId): Promise<Measurement> {
    const { options } = this;
    const { base, baseCommit, headCommit, baseConfig, isFresh } = this.given;
    const onDisk = await options.repository.survey(changed);
    const recall = await recallOf(options, [base, changed], onDisk.ignored);
    this.first = { tree: changed, onDisk, recall: isFresh ? { ...recall, found: undefined } : recall };
    if (this.first.recall.found) return this.first.recall.found.base;
    const copy = await this.fill(base, baseCommit ?? headCommit, onDisk);
    // No ignored file is older than the change for being on disk when its base was measured.
    const measure = async (checks: Check[] | null): Promise<Measurement> => ({
      ...(await this.measurerIn(copy, checks, ', at the base').measureBase(base)),
      endedAt: 0,
    });
    if (baseConfig === undefined) return measure(options.checks);
    const both = [options.checks, baseConfig.checks].flatMap((checks) => checks ?? detectChecks(copy.root));
    const measured = await measure([...new Map(both.map((check) => [check.name, check])).values()]);
    // The config may have been written because those did not work.
    const mayDoBetter = proofOf(measured).is === 'lacking' && options.checks?.some(runsTests);
    return mayDoBetter ? measure(options.checks) : measured;
  }

  async measure(request: MeasureRequest): Promise<Measurement> {
    const { options } = this;
    const { tree, work, earlier } = request;
    const first = this.first?.tree === tree ? this.first : undefined;
    this.first = undefined;
    if (first?.recall.found) return first.recall.found.measured;
    const copy = await this.fill(tree, this.given.headCommit, first?.onDisk ?? (await options.repository.survey()));
    const plain = await this.measurerIn(copy, options.checks).measure(request);
    const ranPython = this.hasRun && plain.tests.some(({ file }) => file.endsWith('.py'));
    // From here on an agent may install packages.
    this.hasRun = true;
    const leak =
      ranPython &&
      findLeak(
        { pythonOrigin: pythonOrigin(copy.treeRoot) },
        work.map(({ path }) => path),
        [],
      );
    if (leak)
      throw new UserError(
        `The base and the change cannot be told apart: ${leak}. Use a virtual environment inside the project.`,
      );

    const [base = plain] = earlier;
    const seen = [...plain.observations, ...(await doubtsOf(copy, { base, measured: plain, work }))];
    const home = [{ from: copy.treeRoot, to: options.repository.treeRoot }];
    const placed = await withPlaces({ ...plain, observations: seen }, copy, work);
    const measured = {
      ...plain,
      observations: placed.map((one) => ({ ...one, message: relocate(one.message, home) })),
    };
    await first?.recall.remember({ base, measured });
    return measured;
  }

  async close(): Promise<void> {
    await this.copy?.close();
  }

  private async fill(tree: TreeId, commit: string | null, onDisk: OnDisk): Promise<Repository> {
    const { repository, signal } = this.options;
    this.copy ??= await openStandingCopy(repository);
    await this.copy.fill({ tree, signal, hasPackages: !this.hasRun }, commit, onDisk);
    this.hasRun = false;
    return this.copy.repository;
  }

  private measurerIn(repository: Repository, checks: Check[] | null, when = ''): Measurer {
    const { given, options } = this;
    const moves = treeMoves(options.repository, repository.treeRoot);
    return new Measurer({
      ...options,
      repository,
      copyOf: options.repository.root,
      checks: checks?.map((check) => ({ ...check, run: relocate(check.run, moves) })) ?? null,
      // A change does not get to say that its source is no source.
      fileRules: given.baseConfig ? given.baseConfig.files : options.fileRules,
      onCheck: (name, doing) => {
        this.hasRun = true;
        options.onCheck(name, doing + when);
      },
    });
  }
}
