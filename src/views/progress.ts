import { createLogUpdate } from 'log-update';
import type { RunEvent } from '../chain/events.ts';
import { onlyMeasures } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { oneLine } from '../support/text.ts';
import { joinWords, totalWords } from './figures.ts';
import { toned } from './layout/compose.ts';
import type { Text } from './layout/document.ts';
import { widthOf, wrap } from './layout/measure.ts';
import { isTerminal, paint, type Screen, screenOf } from './layout/screen.ts';
import { listLines } from './layout/terminal.ts';
import { progressLines } from './progress-lines.ts';
import { phaseText, stageLabel } from './status-line.ts';

export interface ProgressView {
  onEvent: (event: RunEvent, run: Run) => void;
  note: (line: string) => void;
  close: () => void;
}

const TICK_MS = 125;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** Lines that stay; and in a terminal, two beneath them that show what is going on now. */
export function progressView(stream: NodeJS.WriteStream): ProgressView {
  // A hidden cursor would stay hidden after a kill.
  const live = isTerminal(stream) ? createLogUpdate(stream, { showCursor: true }) : undefined;
  let latest: Run | undefined;
  let written = false;

  const draw = (): void => {
    if (latest?.status === 'running') live?.(liveLines(latest, Date.now(), screenOf(stream)).join('\n'));
    else live?.clear();
  };
  const write = (lines: string[]): void => {
    if (lines.length === 0) return;
    live?.clear();
    stream.write(`${lines.join('\n')}\n`);
    written = true;
  };
  const ticker = live && setInterval(draw, TICK_MS).unref();

  return {
    onEvent(event, run) {
      latest = run;
      // Its outcome is to fit one screen.
      if (onlyMeasures(run)) return;
      const screen = screenOf(stream);
      const { title, items } = progressLines(event, run);
      const heading = title ? [...(written ? [''] : []), ...wrap(paint(title, screen, 'strong'), screen.width)] : [];
      write([...heading, ...listLines(items, '  ', screen)]);
    },
    note: (line) => write([oneLine(line)]),
    close() {
      clearInterval(ticker);
      live?.clear();
      if (written) stream.write('\n');
    },
  };
}

function liveLines(run: Run, now: number, screen: Screen): string[] {
  const stage = run.stages.at(-1);
  const spinner = SPINNER.charAt(Math.floor(now / TICK_MS) % SPINNER.length);
  const where = joinWords([stage && stageLabel(run, stage), stage?.model, ...totalWords(run, now)]);
  const clipped = (text: string): string => clipToWidth(oneLine(text), screen.width - 3);
  const lines: Text[] = [
    [toned('accent', spinner), ` ${clipped(phaseText(run, now, screen.width))}`],
    toned('dim', `  ${where}`),
  ];
  return ['', ...lines.map((line) => paint(line, screen))];
}

function clipToWidth(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const characters = Array.from(text).slice(0, width);
  while (widthOf(characters.join('')) >= width) characters.pop();
  return `${characters.join('')}…`;
}
