// One run for the dashboard's page, in the words that the terminal uses.

import type { RunEvent } from '../../chain/events.ts';
import { fold, foldJournal } from '../../chain/fold.ts';
import type { OpenedRun } from '../../chain/open.ts';
import type { Run } from '../../chain/run.ts';
import { type Claim, claimBlocks } from '../../protocol/claims.ts';
import { pullRequestSection } from '../../views/chain/github.ts';
import { resultBlocks } from '../../views/chain/run-chain.ts';
import { unreadableSection } from '../../views/chain/self-reported.ts';
import { changeItems, checkItems, denialItems, notCheckedItems, untestedNotice } from '../../views/evidence.ts';
import { list, section } from '../../views/layout/compose.ts';
import { type Document, type Item, plainText } from '../../views/layout/document.ts';
import { nextCommands } from '../../views/next-commands.ts';
import { picked } from '../../views/picked.ts';
import { progressLines } from '../../views/progress-lines.ts';
import { accountOf } from '../../views/review/account.ts';
import { handoffJson, noteOf } from '../../views/run-json.ts';
import { stagesToCome } from '../../views/status.ts';
import { worktreeSection } from '../../views/worktree.ts';
import type { DetailClaim, DetailHandoff, RunDetail, TimelineEntry } from '../api.ts';

export function runDetail(run: OpenedRun, events: readonly RunEvent[], root?: string): RunDetail {
  const { phase, detail, since } = run.health;
  const progress = run.stages.at(-1)?.progress;
  return {
    account: accountOf(run, Date.now()),
    task: run.task,
    undone: run.undone !== null,
    budget_usd: run.plan.settings.budgetUsd,
    reason: run.reason?.message ?? null,
    unchecked: untestedNotice(run),
    now: run.status === 'running' ? { phase, detail: detail ?? null, since } : null,
    questions: progress?.is === 'asking' ? progress.questions : [],
    stages_to_come: stagesToCome(run).map((stage) => picked(stage, 'name', 'agent', 'model')),
    timeline: timeline(run, events),
    handoffs: handoffs(run),
    evidence: run.selfReported ? unreadableSection(run.selfReported) : evidence(run),
    claims: run.claims.map(detailClaim),
    findings: run.findings.map((one) => picked(one, 'code', 'stage', 'subject', 'message', 'blocking', 'resolved')),
    next: nextCommands(run, root),
  };
}

function timeline({ plan }: Run, events: readonly RunEvent[]): TimelineEntry[] {
  let then: Run | undefined;
  return events.flatMap((event) => {
    // The plan as it is shown, so that usage stays hidden where the project has since hidden it.
    then = then ? fold(then, event) : { ...foldJournal([event]), plan };
    const { title, items } = progressLines(event, then);
    const entry = (kind: TimelineEntry['kind'], { text, notes = [] }: Item): TimelineEntry => ({
      at: event.at,
      kind,
      text: plainText(text),
      notes: notes.filter(Boolean),
    });
    return [...(title ? [entry('heading', { text: title })] : []), ...items.map((item) => entry(kindOf(item), item))];
  });
}

function kindOf({ mark }: Item): TimelineEntry['kind'] {
  const tone = typeof mark === 'object' ? mark.tone : undefined;
  return tone === 'good' || tone === 'warn' || tone === 'bad' ? tone : 'info';
}

function handoffs(run: Run): DetailHandoff[] {
  return run.stages
    .filter(({ result }) => result)
    .map((stage) => ({ ...handoffJson(run, stage), agent: stage.agent, readable: resultBlocks(run, stage) }));
}

function evidence(run: Run): Document {
  return [
    ...section('Checks', list(checkItems(run))),
    ...section('Changed', list(changeItems(run))),
    ...section('Not checked', list(notCheckedItems(run))),
    ...section('Refused commands', list(denialItems(run))),
    ...worktreeSection(run),
    ...pullRequestSection(run),
  ];
}

function detailClaim(claim: Claim): DetailClaim {
  const { severity = null, confidence = null, location = null } = claim;
  const always = picked(claim, 'id', 'kind', 'text', 'stage', 'status', 'verified', 'doubt', 'tests');
  return { ...always, blocking: claimBlocks(claim), severity, confidence, location, note: noteOf(claim) ?? null };
}
