// Every check of a run that was given a change runs in a copy: the base is not on disk, both sides must be measured
// in the same place to be compared, and a check that writes must not write the user's files.

import { detectChecks } from '../../evidence/checks/detect.ts';
import { type MeasureRequest, Measurer, type MeasurerOptions } from '../../evidence/measurer.ts';
import { withPlaces } from '../../evidence/places.ts';
import { treeMoves } from '../../project/copy/carry.ts';
import { pythonOrigin } from '../../project/copy/python.ts';
import { relocate } from '../../project/copy/relocation.ts';
import { openStandingCopy, type StandingCopy } from '../../project/copy/standing-copy.ts';
import type { Measurement } from '../../protocol/evidence.ts';
import type { GivenChange } from '../../protocol/given.ts';
import type { Check } from '../../protocol/plan.ts';
import { proofOf, runsTests } from '../../protocol/proof.ts';
import { UserError } from '../../support/errors.ts';
import { doubtsOf } from './doubts.ts';

export class GivenMeasurer {
  private constructor(
    private readonly given: GivenChange,
    private readonly options: MeasurerOptions,
    private readonly copy: StandingCopy,
  ) {}

  static async open(given: GivenChange, options: MeasurerOptions): Promise<GivenMeasurer> {
    return new GivenMeasurer(given, options, await openStandingCopy(options.repository));
  }

  /** With the checks of its own config too, so that a change which drops or narrows one is seen to. */
  async measureBase(): Promise<Measurement> {
    const { given, options, copy } = this;
    const { base, baseCommit, headCommit, baseConfig } = given;
    await copy.fill(base, baseCommit ?? headCommit, options.signal);
    // No ignored file is older than the change for being on disk when its base was measured.
    const measure = async (checks: Check[] | null): Promise<Measurement> => ({
      ...(await this.measurerFor(checks, ', at the base').measureBase(base)),
      endedAt: 0,
    });
    if (baseConfig === undefined) return measure(options.checks);
    const [own, today] = [baseConfig.checks, options.checks].map(
      (checks) => checks ?? detectChecks(copy.repository.root),
    );
    const both = [...new Map([...(today ?? []), ...(own ?? [])].map((check) => [check.name, check])).values()];
    const measured = await measure(both);
    // The config may have been written because those did not work.
    const mayDoBetter = proofOf(measured).is === 'lacking' && options.checks?.some(runsTests);
    return mayDoBetter ? measure(options.checks) : measured;
  }

  async measure(request: MeasureRequest): Promise<Measurement> {
    const { given, options, copy } = this;
    await copy.fill(request.tree, given.headCommit, options.signal);
    const measured = await this.measurerFor(options.checks).measure(request);
    const origin = pythonOrigin(copy.repository.treeRoot);
    if (origin === 'original' || (origin === 'unknown' && measured.tests.some(({ file }) => file.endsWith('.py')))) {
      throw new UserError(
        'The project is installed in editable mode in a Python outside it, which could not be led into a copy. So the base and the change cannot be told apart. Use a virtual environment inside the project.',
      );
    }
    const {
      work,
      earlier: [base = measured],
    } = request;
    measured.observations.push(...(await doubtsOf(copy.repository, { base, measured, work })));
    const home = [{ from: copy.repository.treeRoot, to: options.repository.treeRoot }];
    const placed = await withPlaces(measured, copy.repository, work);
    return { ...measured, observations: placed.map((one) => ({ ...one, message: relocate(one.message, home) })) };
  }

  close(): Promise<void> {
    return this.copy.close();
  }

  private measurerFor(checks: Check[] | null, when = ''): Measurer {
    const { given, options } = this;
    const { repository } = this.copy;
    const moves = treeMoves(options.repository, repository.treeRoot);
    return new Measurer({
      ...options,
      repository,
      onCheck: (name, doing) => options.onCheck(name, doing + when),
      copyOf: options.repository.root,
      checks: checks && checks.map((check) => ({ ...check, run: relocate(check.run, moves) })),
      // A change does not get to say that its source is no source.
      fileRules: given.baseConfig ? given.baseConfig.files : options.fileRules,
    });
  }
}
