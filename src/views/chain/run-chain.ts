import { readingSummary } from '../../analytics/summary.ts';
import { changeOf, finalReview, isFinished, isMereVerify } from '../../chain/queries.ts';
import type { Rework, Run, StageRun } from '../../chain/run.ts';
import type { RunPatches } from '../../engine/diff.ts';
import { findingBlocks } from '../../protocol/claims.ts';
import { fieldsOf, listOf, textOf } from '../../support/loose.ts';
import { count, duration, hint, oneLine, unbroken } from '../../support/text.ts';
import {
  changeItems,
  checkItems,
  denialItems,
  findingItem,
  isWorthShowing,
  notCheckedItems,
  warningItem,
} from '../evidence.ts';
import { joinWords, usageWords } from '../figures.ts';
import { list, paragraph, present, remark, section, toned } from '../layout/compose.ts';
import type { Block, Document, Section } from '../layout/document.ts';
import { claimTally, ledgerSections, standingOf } from '../ledger.ts';
import { lossesSection } from '../losses.ts';
import { headline } from '../outcome.ts';
import { readingSection } from '../reading.ts';
import { requestsSection } from '../requests.ts';
import { leftOutItems, scopeSections } from '../scope.ts';
import { stagesSection } from '../status.ts';
import { modelLabel, stageLabel } from '../status-line.ts';
import { ROOM_OF_A_PAGE, verifyDocument } from '../verify/document.ts';
import { correctionItems, handoffBlocks } from './handoff.ts';
import { selfReportedChain } from './self-reported.ts';

export interface ChainParts {
  /** The change, where it was asked for. */
  diff?: Document;
  /** Adds what measures the agents, and on a screen the handoffs. */
  verbose?: boolean;
}

const LONGEST_SUMMARY = 500;

/** What is open, then the change, then what is settled. */
export function chainDocument(run: Run, now: number, { diff = [], verbose }: ChainParts = {}): Document {
  if (run.selfReported) return [...selfReportedChain(run, run.selfReported), ...diff];
  const last = run.stages.at(-1);
  // Where a stage waits for approval, or the run was to change nothing, the handoff is what there is to read.
  const isResult = last?.progress.is === 'awaiting_approval' || (last?.result && changeOf(run).length === 0);
  const more = [remark('dim', `The stages and their handoffs: ${hint(`chain ${run.id} --verbose`)}`)];
  const rest = [...(last && isResult ? stageSection(run, last) : []), ...section(undefined, last ? more : [])];
  return [...account(run, now, [...lossesSection(run.losses), ...diff]), ...(verbose ? story(run, now, true) : rest)];
}

/** For posting. Its reader cannot ask for more, so it has the handoffs: last, since a page may be cut at the bottom. */
export function chainPage(run: Run, now: number, { diff = [], verbose = false }: ChainParts = {}): Document {
  if (run.selfReported) return [...selfReportedChain(run, run.selfReported), ...diff];
  if (isMereVerify(run))
    return [...verifyDocument(run, ROOM_OF_A_PAGE).filter(({ title }) => title !== 'Next'), ...diff];
  return [...account(run, now, diff), ...story(run, now, verbose)];
}

function account(run: Run, now: number, change: Document): Document {
  const tally = run.claims.length > 0 ? [paragraph(`Claims: ${claimTally(run.claims)}.`)] : [];
  const findings = run.findings
    .filter((finding) => finding.code !== 'not_checked' && isWorthShowing(run, finding))
    .toSorted((a, b) => Number(findingBlocks(b)) - Number(findingBlocks(a)));
  const found = (title: string, resolved: boolean): Document =>
    section(title, list(findings.filter((one) => one.resolved === resolved).map((one) => findingItem(one))));
  const ledger = ledgerSections(run.claims);
  const left = run.claims.some((claim) => !claim.twin && standingOf(claim) !== 'verified') ? 1 : 0;
  return [
    ...headline(run, now, [...tally, ...reviewersWord(run)]),
    ...requestsSection(run),
    ...ledger.slice(0, left),
    ...found('Findings', false),
    ...section('Not checked', list(notCheckedItems(run))),
    ...scopeSections(run),
    ...section('Changed', list([changeItems(run), leftOutItems(run)])),
    ...section(isFinished(run.status) ? 'Checks' : 'Checks, as last run', list(checkItems(run))),
    ...change,
    ...ledger.slice(left),
    ...found('Resolved findings', true),
  ];
}

function reviewersWord(run: Run): Block[] {
  const summary = isFinished(run.status) && oneLine(textOf(finalReview(run)?.handoff.summary), LONGEST_SUMMARY);
  return summary ? [paragraph(toned('dim', 'The reviewer: '), summary)] : [];
}

function story(run: Run, now: number, verbose: boolean): Document {
  const taskWasCut = oneLine(run.task, 200) !== run.task.trim();
  const cycles = [undefined, ...run.reworks].flatMap((rework, cycle) => [
    ...(rework ? [reworkSection(rework)] : []),
    ...run.stages.filter((stage) => stage.cycle === cycle).flatMap((stage) => stageSection(run, stage, verbose)),
  ]);
  const readings = run.stages.flatMap((stage) => {
    const reading = readingSummary(stage);
    return reading ? { name: stageLabel(run, stage), ...reading } : [];
  });
  return [
    ...section('Task', taskWasCut ? [paragraph(run.task.trim())] : []),
    ...stagesSection(run, now),
    ...cycles,
    ...readingSection(verbose ? readings : []),
    ...section('Refused commands', list(denialItems(run))),
  ];
}

function reworkSection({ cycle, items, focus, note }: Rework): Section {
  const asked = items.map(({ id, severity, description, location, resolution }) => ({
    text: `${/^[A-Z]+\d+$/.test(id) ? `${id} ` : ''}${unbroken(description)} (${severity})`,
    notes: [location, resolution && `Fix: ${resolution}`],
  }));
  const blocks = present([
    note && paragraph(toned('accent', 'Your note: '), note),
    focus && paragraph(toned('accent', 'Focus: '), focus),
    list(asked, 'To put right'),
  ]);
  return { title: toned('warn', `Rework ${cycle}`), blocks };
}

function stageSection(run: Run, stage: StageRun, verbose = false): Document {
  const facts = joinWords([
    stage.agent,
    stage.servedBy ?? modelLabel(run, stage),
    duration(stage.activeMs),
    ...usageWords(run, [stage]),
    stage.continuation?.continues && 'same conversation',
    stage.repairs > 0 && count(stage.repairs, 'repair'),
    stage.recoveries.length > 0 && count(stage.recoveries.length, 'recovery', 'recoveries'),
  ]);
  return section(stageLabel(run, stage), [
    remark('dim', facts),
    ...stage.routes.map(({ model, reason }) => remark('dim', `Routed to ${model}: ${reason}`)),
    ...resultBlocks(run, stage, verbose ? [] : ['chain_quality']),
  ]);
}

export function resultBlocks(run: Run, { result, position, cycle }: StageRun, without: string[] = []): Block[] {
  if (result === null) return [paragraph('It has given no handoff.')];
  const { handoff, keyContext } = result;
  if (run.selfReported) return handoffBlocks(handoff, { builtIn: true });
  const evidence = fieldsOf(handoff.evidence);
  const earlier = run.stages.findLast((other) => other.position === position && other.cycle < cycle)?.result?.handoff;
  const declared = listOf(evidence.test_changes)
    .map(fieldsOf)
    .map(({ test, reason }) => ({ text: textOf(test), notes: [textOf(reason)] }));
  const pointers = keyContext.map(({ path, start_line, end_line, why }) => ({
    text: `${path}${start_line ? `:${start_line}${end_line && end_line !== start_line ? `-${end_line}` : ''}` : ''}`,
    notes: [why ?? ''],
  }));
  const corrections = correctionItems(handoff).map(({ text }) => warningItem(text));
  const unrepaired = listOf(evidence.unrepaired).map((problem) => warningItem(textOf(problem)));
  const builtIn = run.plan.stages[position]?.handoff.type !== 'custom';
  const twins = run.claims.flatMap(({ twin, text }) => (twin ? text : []));
  return [
    ...handoffBlocks(handoff, { builtIn, earlier, without, twins }),
    ...list(declared, 'Changes declared'),
    ...list(pointers, 'Worth reading'),
    ...list(corrections, 'Claimed, and measured otherwise'),
    ...list(unrepaired, 'Not put right when asked'),
  ];
}

export function diffSections(diff: RunPatches | undefined): Document {
  if (diff === undefined) return [];
  if ('whyNot' in diff) return section('Diff', [paragraph(diff.whyNot)]);
  if (diff.patches.length === 0) return section('Diff', [paragraph('The run has changed no file.')]);
  return diff.patches.flatMap(({ path, binary, added, removed, text }) => {
    const title = [oneLine(path), toned('dim', binary ? '' : ` · +${added} -${removed}`)];
    const none = paragraph(binary ? 'A binary file.' : 'No line changed.');
    return section(title, [text === '' ? none : { kind: 'verbatim', text, language: 'diff' }]);
  });
}
