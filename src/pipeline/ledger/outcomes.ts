import { type Claim, claimBlocks, type Word } from '../../protocol/claims.ts';
import { type MeasuredTest, testId } from '../../protocol/evidence.ts';
import { isFiller } from '../../protocol/filler.ts';
import { judges, type Role } from '../../protocol/roles.ts';
import type { Outcome } from '../../protocol/submission.ts';
import { unique } from '../../support/collections.ts';
import type { TestIndex } from './citations.ts';

export interface Speaker {
  role: Role;
  stage: string;
  cycle: number;
  /** Whether no judge comes after it. */
  isLast: boolean;
}

export interface Heard {
  claim: Claim;
  /** What the agent should put right. The claim is already as it must be if the agent does not. */
  problems: string[];
  /** Set where the engine saw the opposite of what was said. */
  contradiction?: string;
}

interface Cited {
  tests: MeasuredTest[];
  missing: string[];
  problems: string[];
}

/** Takes one agent's outcome for one claim. The claim's status follows later, from `verifyClaim`. */
export function hear(claim: Claim, outcome: Outcome, speaker: Speaker, index: TestIndex): Heard {
  const { role, stage, cycle } = speaker;
  const status = outcome.status === 'partly' ? 'fail' : outcome.status;
  const note = outcome.note?.trim() || undefined;
  const word: Word = { status, stage, cycle, note, ...(outcome.status === 'partly' && { partly: true }) };
  if (claim.kind === 'T') {
    // A declared change is judged for its reason, not by a test, and never by the stage that made it.
    const mayJudge = judges(role) && claim.stage !== stage;
    return { claim: mayJudge ? { ...claim, judgement: word } : claim, problems: [] };
  }
  const cited = resolve(outcome, role, index);
  const { problems } = cited;
  if (judges(role)) return judge(claim, word, cited, index);
  // Else a pipeline that was given no judge could never settle a request.
  if (claim.kind === 'U' && role === 'developer' && speaker.isLast)
    return judge({ ...claim, reply: word }, word, cited, index);

  // Others can only point at tests, and not so as to overrule a judge. A request waits for one in any case.
  const mayCite = claim.kind === 'U' || (['AC', 'P'].includes(claim.kind) && claim.judgement?.status !== 'fail');
  const vouches = role === 'specifier' || (role === 'developer' && outcome.status === 'pass');
  const answered = role === 'developer' && (cycle > 0 || claim.raisedIn < 0) ? { ...claim, reply: word } : claim;
  return { claim: mayCite && vouches ? citing(answered, claim.tests, cited) : answered, problems };
}

function judge(claim: Claim, word: Word, cited: Cited, index: TestIndex): Heard {
  const isRed = (id: string): boolean => index.byId(id)?.status === 'failed';
  const red = cited.tests.filter((test) => test.status === 'failed');
  const askedFor = word.status === 'pass' ? claim.askedFor : undefined;
  const judged = { ...claim, judgement: word, askedFor, twin: undefined };
  const problems = [...cited.problems];

  if (word.status === 'pass') {
    const reasoned =
      !isFiller(word.note ?? '') || cited.tests.length > 0 || (!index.complete && cited.missing.length > 0);
    if (claimBlocks(claim) && !reasoned) {
      problems.push(`${claim.id} blocks the run, so a pass needs a test or a reason in \`note\`.`);
      return { claim, problems };
    }
    if (askedFor !== undefined) return { claim: judged, problems };
    const stillRed = [...red.map(testId), ...claim.tests.filter(isRed)][0];
    if (red.length > 0) problems.push(`${claim.id} is given as pass, but its test is red: ${stillRed}.`);
    const contradiction = stillRed && `${word.stage} said pass, but this test is red: ${stillRed}.`;
    return { claim: citing(judged, claim.tests, cited), problems, contradiction };
  }
  // Not to know is no answer to another judge's finding that it fails.
  const unsure = claim.judgement?.status === 'fail' ? claim : judged;
  if (word.status === 'open') return { claim: citing(unsure, claim.tests, { ...cited, tests: red }), problems };

  // A green test is one example. It is no evidence for a failure, and must not close what a judge found wrong.
  const failed = citing(judged, claim.tests.filter(isRed), { ...cited, tests: red });
  const green = red.length === 0 ? cited.tests.find((test) => test.status === 'passed') : undefined;
  if (green === undefined || word.partly) return { claim: failed, problems };
  problems.push(
    `${claim.id} is given as failing, but its test passes: ${testId(green)}. Cite one that fails, or none.`,
  );
  const contradiction = `${word.stage} said that this fails, but the test it cited passes: ${testId(green)}.`;
  return { claim: failed, problems, contradiction };
}

function citing(claim: Claim, kept: readonly string[], cited: Cited): Claim {
  return { ...claim, tests: unique([...kept, ...cited.tests.map(testId)]), missingTests: cited.missing };
}

function resolve(outcome: Outcome, role: Role, index: TestIndex): Cited {
  const cited: Cited = { tests: [], missing: [], problems: [] };
  for (const citation of outcome.tests ?? []) {
    const tests = index.find(citation);
    const wholeFile = tests.length === 0 ? index.inFile(citation) : [];
    if (tests.length > 0 || (wholeFile.length > 0 && role === 'specifier')) {
      cited.tests.push(...tests, ...wholeFile);
    } else if (wholeFile.length > 0) {
      cited.problems.push(`${outcome.id} cites the whole file ${citation}. Cite the deciding test by its title.`);
    } else {
      cited.missing.push(citation);
      if (index.complete) cited.problems.push(`${outcome.id} cites "${citation}", but the checks ran no such test.`);
    }
  }
  return cited;
}
