import { resolve } from 'node:path';
import { readMeasurement, writeChainJson } from '../../chain/files.ts';
import { returnedFile, supersededFile } from '../../chain/layout.ts';
import { currentStage } from '../../chain/queries.ts';
import { assess } from '../../pipeline/assessment/assess.ts';
import { fileMeant, isPresent } from '../../project/paths.ts';
import type { Engine } from '../engine.ts';

export function assessSubmission(engine: Engine, submission: unknown): void {
  const { run, folder, repository } = engine;
  if (run.measured === null || run.baseline === null)
    throw new Error('A submission cannot be assessed before the tree is measured.');
  const stage = currentStage(run);
  const assessment = assess(run, submission, {
    root: repository.root,
    fileMeant: (written) => fileMeant(repository.root, written),
    exists: (path) => isPresent(resolve(repository.root, path)),
    measurement: readMeasurement(folder, run.measured.file),
    atStart: readMeasurement(folder, run.stages.at(-2)?.result?.measurement ?? run.asGiven ?? run.baseline.file),
    at: new Date().toISOString(),
  });

  // Files first, then the event: after a crash in between, the step is done again and writes the same files.
  if (!assessment.accepted) {
    const file = returnedFile(stage);
    writeChainJson(folder, file, { problems: assessment.problems, submission });
    engine.record({ type: 'submission_returned', problems: assessment.problems, findings: assessment.findings, file });
    return;
  }
  const { result, claims, findings } = assessment;
  const earlier = run.stages.findLast((other) => other.position === stage.position && other !== stage);
  if (earlier?.result) writeChainJson(folder, supersededFile(earlier), earlier.result.handoff);
  writeChainJson(folder, result.file, result.handoff);
  engine.record({ type: 'stage_finished', result, claims, findings });
}
