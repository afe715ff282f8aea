import type { Observation } from '../../protocol/evidence.ts';
import { gather } from '../../support/calls.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { addedSecrets } from './added-secrets.ts';
import { brokenBuild } from './broken-build.ts';
import { brokenImports } from './broken-imports.ts';
import { brokenSyntax } from './broken-syntax.ts';
import { lostChecks, narrowedChecks } from './changed-checks.ts';
import { failedChecks } from './failed-checks.ts';
import { missingTests } from './missing-tests.ts';
import { newDependencies } from './new-dependencies.ts';
import { oldTests } from './old-tests.ts';
import { origins } from './origins.ts';
import { type CheckContext, type Probe, type ProbeContext, type TreeContext, testsOf } from './probe.ts';
import { redTests } from './red-tests.ts';
import { silencedErrors } from './silenced-errors.ts';
import { skippedTests } from './skipped-tests.ts';
import { staleLockfiles } from './stale-lockfiles.ts';
import { undeliveredFiles } from './undelivered-files.ts';
import { neverRunTests } from './unrun-tests.ts';
import { unusedFiles } from './unused-files.ts';
import { weakenedText } from './weakened-text.ts';
import { withoutChange } from './without-change.ts';

/** In the order in which they are asked. To add a probe, write its file and add it here. */
const PROBES: Probe[] = [
  addedSecrets,
  newDependencies,
  redTests,
  failedChecks,
  lostChecks,
  skippedTests,
  missingTests,
  neverRunTests,
  narrowedChecks,
  ofEachCheck(oldTests),
  weakenedText,
  ofEachCheck(withoutChange),
  ofEachCheck(origins),
  undeliveredFiles,
  staleLockfiles,
  brokenSyntax,
  brokenImports,
  unusedFiles,
  silencedErrors,
  brokenBuild,
];

export async function askProbes(context: Omit<ProbeContext, 'seen'>): Promise<Observation[]> {
  let seen: Observation[] = [];
  for (const probe of PROBES) seen = seen.concat(await probe({ ...context, seen }));
  return distinct(seen);
}

/** What the checks show of the base. None of it blocks. */
export function observeBase(context: TreeContext): Observation[] {
  return distinct([...redTests(context), ...failedChecks(context)]);
}

function ofEachCheck(probe: (context: CheckContext) => Promise<Observation[]>): Probe {
  return (context) => gather(context.runs, (run) => probe({ ...context, run, tests: testsOf(run, context) }));
}

/** One observation for each code and subject, although it may hold against the base and against several stages. */
function distinct(observations: readonly Observation[]): Observation[] {
  return [...groupBy(observations, ({ code, subject }) => `${code}\n${subject}`).values()].map((group) => {
    const chosen = group.find(({ blocking }) => blocking) ?? group[0];
    const files = unique(group.flatMap((observation) => observation.files ?? []));
    const fingerprints = unique(group.flatMap(({ fingerprint }) => fingerprint ?? []));
    return {
      ...chosen,
      ...(files.length > 0 && { files }),
      ...(fingerprints.length > 0 && { fingerprint: digest(fingerprints) }),
    };
  });
}
