import { readingSummary } from '../../analytics/summary.ts';
import { isMereVerify } from '../../chain/queries.ts';
import type { Rework, Run, StageRun } from '../../chain/run.ts';
import type { RunPatches } from '../../engine/diff.ts';
import { findingBlocks } from '../../protocol/claims.ts';
import { fieldsOf, listOf, textOf } from '../../support/loose.ts';
import { count, duration, oneLine, unbroken } from '../../support/text.ts';
import { changeItems, checkItems, denialItems, findingItem, notCheckedItems, warningItem } from '../evidence.ts';
import { joinWords, usageWords } from '../figures.ts';
import { list, paragraph, present, remark, section, toned } from '../layout/compose.ts';
import type { Block, Document, Section } from '../layout/document.ts';
import { claimTally, ledgerSections } from '../ledger.ts';
import { lossesSection } from '../losses.ts';
import { headline } from '../outcome.ts';
import { readingBlocks } from '../reading.ts';
import { requestsSection } from '../requests.ts';
import { leftOutItems, scopeSections } from '../scope.ts';
import { stagesSection } from '../status.ts';
import { modelLabel, stageLabel } from '../status-line.ts';
import { ROOM_OF_A_PAGE, verifyDocument } from '../verify/document.ts';
import { correctionItems, handoffBlocks } from './handoff.ts';
import { selfReportedChain } from './self-reported.ts';

/** The story first, then the evidence, so that what is left to check is what stays on the screen. */
export function chainDocument(run: Run, now: number): Document {
  if (run.selfReported) return selfReportedChain(run, run.selfReported);
  return [
    ...opening(run, now),
    ...story(run, now),
    ...measurements(run),
    ...lossesSection(run.losses),
    ...leftToCheck(run),
  ];
}

/** For a page, which is read from the top and may be cut at the bottom: the evidence first. */
export function chainPage(run: Run, now: number): Document {
  if (run.selfReported) return selfReportedChain(run, run.selfReported);
  if (isMereVerify(run)) return verifyDocument(run, ROOM_OF_A_PAGE).filter(({ title }) => title !== 'Next');
  return [...opening(run, now), ...leftToCheck(run), ...measurements(run), ...story(run, now)];
}

function opening(run: Run, now: number): Document {
  const tally = run.claims.length > 0 ? [paragraph(`Claims: ${claimTally(run.claims)}.`)] : [];
  return [...headline(run, now, tally), ...scopeSections(run)];
}

function leftToCheck(run: Run): Document {
  return [...ledgerSections(run.claims), ...section('Not checked', list(notCheckedItems(run)))];
}

function story(run: Run, now: number): Document {
  const taskWasCut = oneLine(run.task, 200) !== run.task.trim();
  const cycles = [undefined, ...run.reworks].flatMap((rework, cycle) => [
    ...(rework ? [reworkSection(rework)] : []),
    ...run.stages.filter((stage) => stage.cycle === cycle).flatMap((stage) => stageSection(run, stage)),
  ]);
  const readings = run.stages.flatMap((stage) => {
    const reading = readingSummary(stage);
    return reading ? { name: stageLabel(run, stage), ...reading } : [];
  });
  return [
    ...section('Task', taskWasCut ? [paragraph(run.task.trim())] : []),
    ...stagesSection(run, now),
    ...cycles,
    ...section('Re-discovery', readingBlocks(readings)),
    ...requestsSection(run),
    ...section('Refused commands', list(denialItems(run))),
  ];
}

function measurements(run: Run): Document {
  const findings = run.findings
    .filter(({ code }) => code !== 'not_checked')
    .toSorted((a, b) => Number(a.resolved) - Number(b.resolved) || Number(findingBlocks(b)) - Number(findingBlocks(a)));
  return [
    ...section('Changed', list([changeItems(run), leftOutItems(run)])),
    ...section('Checks', list(checkItems(run))),
    ...section('Findings', list(findings.map((finding) => findingItem(finding)))),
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

function stageSection(run: Run, stage: StageRun): Document {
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
    ...resultBlocks(run, stage),
  ]);
}

export function resultBlocks(run: Run, { result, position, cycle }: StageRun): Block[] {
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
  return [
    ...handoffBlocks(handoff, { builtIn: run.plan.stages[position]?.handoff.type !== 'custom', earlier }),
    ...list(declared, 'Changes declared'),
    ...list(pointers, 'Worth reading'),
    ...list(corrections, 'Claimed, and measured otherwise'),
    ...list(unrepaired, 'Not put right when asked'),
  ];
}

export function diffSections(diff: RunPatches | undefined): Document {
  if (diff === undefined) return [];
  if ('whyNot' in diff) return section('Diff', [paragraph(diff.whyNot)]);
  if (diff.patches.length === 0) return section('Diff', [paragraph('The run changed no file.')]);
  return diff.patches.map(({ path, binary, added, removed, text }) => ({
    title: [oneLine(path), toned('dim', binary ? '' : ` · +${added} -${removed}`)],
    blocks: [
      text === ''
        ? paragraph(binary ? 'A binary file.' : 'No line changed.')
        : { kind: 'verbatim', text, language: 'diff' },
    ],
  }));
}
