import type { Rework, Run, StageRun } from '../../chain/run.ts';
import type { FilePatch } from '../../project/git/repository.ts';
import { findingBlocks } from '../../protocol/claims.ts';
import { fieldsOf, listOf, textOf } from '../../support/loose.ts';
import { count, duration, oneLine, unbroken } from '../../support/text.ts';
import { changeItems, checkItem, coverageItems, denialItems, findingItem, notCheckedItems } from '../evidence.ts';
import { joinWords, usageWords } from '../figures.ts';
import {
  type Block,
  type Document,
  type Item,
  list,
  paragraph,
  type Section,
  section,
  toned,
} from '../layout/document.ts';
import { claimTally, ledgerSections } from '../ledger.ts';
import { headline } from '../outcome.ts';
import { readingBlocks } from '../reading.ts';
import { stagesSection } from '../status.ts';
import { modelLabel, stageLabel } from '../status-line.ts';
import { correctionItems, handoffBlocks } from './handoff.ts';
import { selfReportedChain } from './self-reported.ts';

/** The story first, then the evidence, so that what is left to check is what stays on the screen. */
export function chainDocument(run: Run, now: number): Document {
  if (run.selfReported) return selfReportedChain(run, run.selfReported);
  return [
    opening(run, now),
    ...story(run, now),
    ...measurements(run),
    ...ledgerSections(run.claims),
    ...section('Not checked', list(notCheckedItems(run))),
  ];
}

/** For a page, which is read from the top and may be cut at the bottom: the evidence first. */
export function chainPage(run: Run, now: number): Document {
  if (run.selfReported) return selfReportedChain(run, run.selfReported);
  return [
    opening(run, now),
    ...ledgerSections(run.claims),
    ...section('Not checked', list(notCheckedItems(run))),
    ...measurements(run),
    ...story(run, now),
  ];
}

function opening(run: Run, now: number): Section {
  const { title, blocks } = headline(run, now);
  const tally = run.claims.length > 0 ? [paragraph(`Claims: ${claimTally(run.claims)}.`)] : [];
  return { title, blocks: [...blocks, ...tally] };
}

function story(run: Run, now: number): Document {
  const taskWasCut = oneLine(run.task, 200) !== run.task.trim();
  const cycles = [undefined, ...run.reworks].flatMap((rework, cycle) => [
    ...(rework ? reworkSection(rework) : []),
    ...run.stages.filter((stage) => stage.cycle === cycle).flatMap((stage) => stageSection(run, stage)),
  ]);
  const answers = run.answers.map(({ stage, asked, answer }) => ({
    text: answer,
    notes: [`To ${stage}${asked && `, which asked: ${asked}`}`],
  }));
  const watched = run.stages.filter((stage) => stage.meter.requests > 0);
  return [
    ...section('Task', taskWasCut ? [paragraph(run.task.trim())] : []),
    ...stagesSection(run, now),
    ...cycles,
    ...section(
      'Re-discovery',
      readingBlocks(watched.map((stage) => ({ name: stageLabel(run, stage), reading: stage.reading }))),
    ),
    ...section('Your answers', list(answers)),
    ...section('Refused commands', list(denialItems(run))),
  ];
}

function measurements(run: Run): Document {
  const findings = run.findings
    .filter(({ code }) => code !== 'not_checked')
    .toSorted((a, b) => Number(a.resolved) - Number(b.resolved) || Number(findingBlocks(b)) - Number(findingBlocks(a)));
  return [
    ...section('Changed', list(changeItems(run))),
    ...section(
      'Checks',
      list([...(run.measured?.checks ?? []).map(checkItem), ...coverageItems(run.measured?.coverage)]),
    ),
    ...section('Findings', list(findings.map((finding) => findingItem(finding)))),
  ];
}

function reworkSection({ cycle, items, focus, note }: Rework): Document {
  const asked = items.map(({ id, severity, description, location, resolution }) => ({
    text: `${/^[A-Z]+\d+$/.test(id) ? `${id} ` : ''}${unbroken(description)} (${severity})`,
    notes: [location, resolution && `Fix: ${resolution}`],
  }));
  return [
    {
      title: toned('warn', `Rework ${cycle}`),
      blocks: [
        ...(note ? [paragraph(toned('accent', 'Your note: '), note)] : []),
        ...(focus ? [paragraph(toned('accent', 'Focus: '), focus)] : []),
        ...list(asked, 'To put right'),
      ],
    },
  ];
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
    paragraph(toned('dim', facts)),
    ...stage.routes.map(({ model, reason }) => paragraph(toned('dim', `Routed to ${model}: ${reason}`))),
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
    .map(({ test, reason }): Item => ({ text: textOf(test), notes: [textOf(reason)] }));
  const pointers = keyContext.map(({ path, start_line, end_line, why }) => ({
    text: `${path}${start_line ? `:${start_line}${end_line && end_line !== start_line ? `-${end_line}` : ''}` : ''}`,
    notes: [why ?? ''],
  }));
  return [
    ...handoffBlocks(handoff, { builtIn: run.plan.stages[position]?.handoff.type !== 'custom', earlier }),
    ...list(declared, 'Test changes declared'),
    ...list(pointers, 'Worth reading'),
    ...list(correctionItems(handoff).map(flagged), 'Claimed, and measured otherwise'),
    ...list(
      listOf(evidence.unrepaired).map((problem) => flagged({ text: textOf(problem) })),
      'Not put right when asked',
    ),
  ];
}

function flagged(item: Item): Item {
  return { ...item, mark: toned('warn', '!') };
}

export function diffSections(patches: readonly FilePatch[]): Document {
  if (patches.length === 0) return section('Diff', [paragraph('The run changed no file.')]);
  return patches.map(({ path, binary, added, removed, text }) => ({
    title: [oneLine(path), toned('dim', binary ? '' : ` · +${added} -${removed}`)],
    blocks: [
      text === ''
        ? paragraph(binary ? 'A binary file.' : 'No line changed.')
        : { kind: 'verbatim', text, language: 'diff' },
    ],
  }));
}
