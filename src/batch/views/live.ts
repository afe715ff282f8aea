// A batch while it runs: one table in a terminal, and a line for each change anywhere else.
import { createLogUpdate } from 'log-update';
import { duration, hint, oneLine } from '../../support/text.ts';
import { joinWords, localTime, uncountedMs } from '../../views/figures.ts';
import { toned } from '../../views/layout/compose.ts';
import type { Span } from '../../views/layout/document.ts';
import { padding, widest, widthOf, wrap } from '../../views/layout/measure.ts';
import { isTerminal, paint, type Screen, screenOf } from '../../views/layout/screen.ts';
import { stageLabel } from '../../views/status-line.ts';
import type { Batch } from '../open.ts';
import { type BatchTask, reasonOf, statusOf, type TaskStatus } from '../planning/tasks.ts';
import { batchLimitText, chosenTasks, lookOf, standingText, tallyText, taskCostText, totalCostText } from './facts.ts';

export interface BatchView {
  onReady?: (batch: Batch) => void;
  onProgress: (batch: Batch, until: Date | undefined) => void;
  close: () => void;
}

const USUAL_HEIGHT = 24;
const WIDEST_STATE = 34;
const NARROWEST_TITLE = 24;
/** Below this width the table has no room for time and cost. */
const FIGURES_FROM = 60;
/** Whose rows are kept where not all fit. */
const KEPT_FIRST: TaskStatus[] = [
  'running',
  'paused',
  'failed',
  'interrupted',
  'needs_attention',
  'stopped',
  'pending',
];

export function batchView(stream: NodeJS.WriteStream): BatchView {
  const onReady = (batch: Batch): void => void stream.write(`${batchLimitText(batch)}\n`);
  if (!isTerminal(stream)) return { ...plainView(stream), onReady };
  // A hidden cursor would stay hidden after a kill.
  const live = createLogUpdate(stream, { showCursor: true });
  return {
    onReady,
    onProgress(batch, until) {
      // One row is left for the cursor.
      const height = (stream.rows || USUAL_HEIGHT) - 1;
      live(liveTable(batch, { now: Date.now(), until }, { ...screenOf(stream), height }).join('\n'));
    },
    close: () => live.clear(),
  };
}

function plainView(stream: NodeJS.WriteStream): BatchView {
  const said = new Map<string, string>();
  const say = (subject: string, line: string): void => {
    if ((said.get(subject) ?? '') !== line && line !== '') stream.write(`${oneLine(line)}\n`);
    said.set(subject, line);
  };
  const touched = new Set<BatchTask>();
  return {
    onProgress(batch, until) {
      for (const task of chosenTasks(batch)) {
        if (statusOf(task) === 'running' || task.hold) touched.add(task);
        if (touched.has(task)) say(task.record.key, `${task.record.key}: ${plainState(task)}`);
      }
      say('', until ? sleepText(until) : '');
    },
    close() {
      if (touched.size > 0) stream.write('\n');
    },
  };
}

function plainState(task: BatchTask): string {
  if (statusOf(task) === 'running') return stateText(task);
  const reason = statusOf(task) === 'failed' && oneLine(reasonOf(task)?.message ?? '', 200);
  return joinWords([standingText(task), taskCostText(task), task.record.run && `run ${task.record.run}`, reason]);
}

function stateText(task: BatchTask): string {
  if (statusOf(task) !== 'running') return standingText(task);
  const stage = task.run?.stages.at(-1);
  return task.run && stage ? stageLabel(task.run, stage) : 'starting';
}

function sleepText(until: Date): string {
  return `The quota is spent. Waiting until ${localTime(until.toISOString())}.`;
}

/** At most `height` lines, none wider than the screen. */
export function liveTable(
  batch: Batch,
  { now, until }: { now: number; until?: Date },
  screen: Screen & { height: number },
): string[] {
  const tasks = chosenTasks(batch);
  const asking = tasks.find((task) => ['blocked', 'approval_required'].includes(reasonOf(task)?.code ?? ''))?.run;
  const footer = [
    joinWords([tallyText(tasks), totalCostText(batch)]),
    until && sleepText(until),
    asking && `A task waits for you: ${hint(`status ${asking.id}`)}`,
  ].flatMap((line) => (line ? wrap(line, screen.width) : []));
  const room = Math.max(0, screen.height - footer.length);
  const shown = tasks.length <= room ? tasks : likeliestWanted(tasks, room - 1);
  const more = shown.length < tasks.length && room > 0 ? [`  and ${tasks.length - shown.length} more`] : [];
  return [
    ...rowLines(shown, now, screen),
    ...more.map((line) => paint(line, screen, 'dim')),
    ...footer.map((line) => paint(line, screen, 'strong')),
  ].slice(0, screen.height);
}

function likeliestWanted(tasks: readonly BatchTask[], room: number): BatchTask[] {
  const ranked = KEPT_FIRST.flatMap((status) => tasks.filter((task) => statusOf(task) === status));
  const kept = new Set([...new Set([...ranked, ...tasks.toReversed()])].slice(0, Math.max(0, room)));
  return tasks.filter((task) => kept.has(task));
}

function rowLines(tasks: readonly BatchTask[], now: number, screen: Screen): string[] {
  const figuresOf = (task: BatchTask): string => {
    const time = task.run ? duration(task.run.activeMs + uncountedMs(task.run, now)) : '';
    return screen.width < FIGURES_FROM ? '' : ` ${time.padStart(7)} ${taskCostText(task).padStart(7)}`;
  };
  const room = screen.width - '→   '.length - widest(tasks.map(figuresOf));
  const stateWidth = Math.min(WIDEST_STATE, Math.floor(room * 0.45));
  const longest = Math.max(NARROWEST_TITLE, ...tasks.map(({ record }) => record.title.length));
  const titleWidth = Math.min(room - stateWidth, longest);
  return tasks.map((task) => {
    const { mark, tone } = lookOf(task);
    const title = fitted(task.record.title, titleWidth);
    const row: Span[] = [mark, ` ${title}  `, toned(tone, fitted(stateText(task), stateWidth)), figuresOf(task)];
    return paint(row, screen).trimEnd();
  });
}

function fitted(text: string, width: number): string {
  const line = oneLine(text, width);
  const clipped = widthOf(line) <= width ? line : `${wrap(line, width - 1)[0] ?? ''}…`;
  return clipped + padding(clipped, width);
}
