// What is worth a line of its own as a run goes. Tool calls and tokens are not: the live view has those.

import type { EventOf, RunEvent } from '../chain/events.ts';
import { LOG_FOLDER } from '../chain/layout.ts';
import { currentStage, roleOf, workOf } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { findingBlocks } from '../protocol/claims.ts';
import type { Message, Recovery } from '../protocol/conversation.ts';
import type { CheckSummary } from '../protocol/evidence.ts';
import { isNotApplicable } from '../protocol/filler.ts';
import { proofOf } from '../protocol/proof.ts';
import { listOf, textOf } from '../support/loose.ts';
import { count, duration, oneLine } from '../support/text.ts';
import { gitHubItems } from './chain/github.ts';
import { quickAdvice, skippedItems } from './estimates.ts';
import { checkResult, denialAdvice, findingItem, MARKS, UNTESTED, warningItem } from './evidence.ts';
import { joinWords, usageWords } from './figures.ts';
import { someOf, toned } from './layout/compose.ts';
import type { Item, Text } from './layout/document.ts';
import { attachedWords } from './requests.ts';
import { runLimitText } from './spending-limit.ts';
import { modelLabel, stageLabel } from './status-line.ts';
import { worktreeStartItems } from './worktree.ts';

const MOST_ITEMS = 4;
const LONGEST_TEXT = 200;

const RECOVERIES: Record<Recovery, string> = {
  continue: 'Going on in the same conversation.',
  wrap_up: 'Asking for a handoff of what is done.',
  restart: 'Starting a fresh conversation.',
};

/** A heading, items beneath the latest heading, or both. */
interface Lines {
  title?: Text;
  items: Item[];
}

export function progressLines(event: RunEvent, run: Run): Lines {
  switch (event.type) {
    case 'run_started':
      return {
        title: [`Run ${run.id}`, toned('dim', ` · ${oneLine(run.task, 58)}`)],
        items: [
          ...worktreeStartItems(run),
          ...gitHubItems(run.issue, run.pullRequest?.target),
          ...attachedWords(run.attachments).map((text) => ({ text })),
          ...costItems(event, run),
          ...skippedItems(run.plan),
        ],
      };
    case 'run_resumed': {
      const stage = run.stages.at(-1);
      const where = stage && stage.progress.is !== 'done' ? ` at ${stageLabel(run, stage)}` : '';
      return { title: `Resuming run ${run.id}${where}`, items: costItems(event, run) };
    }
    case 'stage_started': {
      const stage = currentStage(run);
      return {
        title: [stageLabel(run, stage), toned('dim', ` · ${stage.agent} · ${modelLabel(run, stage)}`)],
        items: [...routeItems(run), ...continuationItems(run)],
      };
    }
    case 'rework_started': {
      const { cycle, items, note, isAsked } = event.rework;
      const asked = items.map(({ id, description }) => (/^U\d/.test(id) ? `Your note: ${description}` : description));
      if (note && !isAsked) asked.push(`Your note: ${note}`);
      const texts = asked.map((text) => ({ text: oneLine(text, LONGEST_TEXT) }));
      return { title: toned('warn', `Rework ${cycle} of ${run.cycleLimit}`), items: someOf(texts, MOST_ITEMS) };
    }
    default:
      return { items: itemsFor(event, run) };
  }
}

function itemsFor(event: RunEvent, run: Run): Item[] {
  switch (event.type) {
    case 'tree_measured':
      return measuredItems(event, run);
    case 'tests_left_out': {
      const amount = event.leftOut.flatMap(({ tests }) => tests).length;
      return amount > 0 ? [{ text: `Leaving ${count(amount, 'test')} out of the change, and keeping a patch.` }] : [];
    }
    case 'tests_put_back':
      return [warningItem('Putting those tests back, since a check fails without them.')];
    case 'note_received': {
      const { text, attachments } = event.note;
      const said = text && `Your note${event.claim ? ` (${event.claim.id})` : ''}: ${oneLine(text, LONGEST_TEXT)}`;
      return [...(said ? [said] : []), ...attachedWords(attachments)].map((line) => ({ text: line }));
    }
    case 'model_changed':
      return routeItems(run);
    case 'message_sent':
      return messageItems(event.message);
    case 'phase_changed':
      return event.phase === 'retrying' ? [warningItem(`API retry: ${oneLine(event.detail ?? 'no cause given')}`)] : [];
    case 'tool_denied': {
      const { subject, rule } = event.denial;
      const isRepeat = run.denials.filter((one) => one.subject === subject && one.rule === rule).length > 1;
      return isRepeat ? [] : [warningItem(`Refused: ${oneLine(subject, LONGEST_TEXT)}`, [denialAdvice(event.denial)])];
    }
    case 'stage_finished': {
      const stage = currentStage(run);
      const figures = joinWords([duration(stage.activeMs), ...usageWords(run, [stage])]);
      return [
        { mark: MARKS.accent, text: [decision(event, run), toned('dim', ` · ${figures}`)] },
        ...(roleOf(run, stage) === 'analyst' ? quickAdvice(run) : []),
      ];
    }
    default:
      return [];
  }
}

function costItems({ payers = [] }: { payers?: string[] }, { plan }: Run): Item[] {
  const limit = runLimitText(plan);
  const paying = payers.map((payer) => ({ text: oneLine(payer, LONGEST_TEXT) }));
  return limit ? [...paying, { text: toned('dim', limit) }] : paying;
}

function routeItems(run: Run): Item[] {
  return currentStage(run)
    .routes.slice(-1)
    .map(({ model, reason }) => ({ text: toned('dim', `Routed to ${model}: ${reason}`) }));
}

function continuationItems(run: Run): Item[] {
  const choice = currentStage(run).continuation;
  if (choice === undefined) return [];
  const cache = choice.warm ? 'still cached' : 'no longer cached';
  const text = choice.continues
    ? `Going on with its conversation (${cache}), which should cost less.`
    : `Starting afresh, which should cost less than its conversation (${cache}).`;
  return [{ text: toned('dim', text) }];
}

function measuredItems({ measured, findings }: EventOf<'tree_measured'>, run: Run): Item[] {
  if (run.command === 'plan') return [];
  const untested = run.measurements === 1 && proofOf(measured).is === 'untested' ? [warningItem(UNTESTED)] : [];
  const when = run.measurements === 1 ? ' before the change' : '';
  const checks = measured.checks.map((summary) => ({
    mark: summary.outcome === 'passed' ? MARKS.good : MARKS.warn,
    text: `${summary.check.name}${when}: ${checkResult(summary)}${measured.whole || summary.counts === null ? '' : ' (only affected files ran)'}`,
    notes: run.measurements === 1 ? failureAtBase(summary, run) : [],
  }));
  const blocking = findings.filter(findingBlocks).map((finding) => ({ ...findingItem(finding), notes: [] }));
  return [...checks, ...untested, ...someOf(blocking, MOST_ITEMS)];
}

function failureAtBase(summary: CheckSummary, { id, plan, baseline, claims }: Run): string[] {
  const { outcome, log } = summary;
  if (outcome !== 'failed' && outcome !== 'timed_out') return [];
  const proof = baseline && proofOf(baseline);
  const isLacking = proof?.is === 'lacking' && proof.suites.some(({ check }) => check.name === summary.check.name);
  const isToMend = claims.some(({ toMend }) => toMend !== undefined);
  const effect = isToMend ? 'The failing tests that the task means are its criteria.' : 'Only new failures will block.';
  return [
    isLacking ? 'The run cannot end well until its tests pass.' : effect,
    ...(log === undefined ? [] : [`Its output: ${plan.settings.handoffDir}/${id}/${LOG_FOLDER}/${log}`]),
  ];
}

function messageItems(message: Message): Item[] {
  switch (message.kind) {
    case 'brief':
      return [];
    case 'repair': {
      const shown = message.problems.slice(0, MOST_ITEMS).map((problem) => oneLine(problem, LONGEST_TEXT));
      const more = message.problems.length - shown.length;
      if (more > 0) shown.push(`and ${more} more`);
      return [warningItem(`Sent back for repair, with ${count(message.problems.length, 'problem')}:`, shown)];
    }
    case 'answer':
      return [{ text: 'Passing on your answer.' }];
    case 'note':
      return [{ text: 'Passing on your note.' }];
    case 'revise':
      return [{ text: 'Sent back with your note.' }];
    default:
      return [warningItem(`${oneLine(message.fault.message, LONGEST_TEXT)} ${RECOVERIES[message.kind]}`)];
  }
}

/** What a stage's handoff came to. */
function decision({ result }: EventOf<'stage_finished'>, run: Run): string {
  const stage = currentStage(run);
  const { handoff, review } = result;
  const amount = (field: string, singular: string, plural?: string): string =>
    count(listOf(handoff[field]).length, singular, plural);
  switch (roleOf(run, stage)) {
    case 'analyst':
      return amount('acceptance_criteria', 'criterion', 'criteria');
    case 'developer': {
      const gaps = listOf(handoff.coverage_gaps).filter((gap) => !isNotApplicable(textOf(gap)));
      return `${count(workOf(run, (other) => other === stage).length, 'file')} changed, ${count(gaps.length, 'gap')} admitted`;
    }
    case 'specifier':
      return `${count(result.ownTests.length, 'test')} written`;
    case 'tester':
      return `${count(result.ownTests.length, 'test')} of its own, ${amount('bugs_found', 'bug')} found`;
    case 'auditor':
      return `${amount('bugs_found', 'bug')} found`;
    case 'reviewer': {
      const verdict = `${review?.verdict?.replace('_', ' ') ?? 'no verdict'}, ${review?.score ?? '?'}/10`;
      const contradictory = review?.verdict === 'approved' && !review.approves;
      return `${verdict}, ${amount('issues', 'issue')}${contradictory ? '; that contradicts itself, so it is no approval' : ''}`;
    }
    case 'custom':
      return oneLine(textOf(handoff.summary), 100) || 'handed off';
  }
}
