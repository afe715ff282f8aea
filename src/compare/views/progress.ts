// A comparison while it runs: a line for each trial, for each of its stages, and for how it ended.
import { costText } from '../../analytics/format.ts';
import { duration } from '../../support/text.ts';
import { joinWords } from '../../views/figures.ts';
import { toned } from '../../views/layout/compose.ts';
import type { Text } from '../../views/layout/document.ts';
import { paint, screenOf } from '../../views/layout/screen.ts';
import type { Trial } from '../analysis/trial.ts';
import type { CompareOptions } from '../comparison.ts';

export function progressOn(stream: NodeJS.WriteStream): Pick<CompareOptions, keyof CompareOptions & `on${string}`> {
  const line = (indent: string, text: Text): void => void stream.write(`${indent}${paint(text, screenOf(stream))}\n`);
  return {
    onPayers: (payers) => payers.forEach((payer) => line('', payer)),
    onTrialStart({ task, arm, repeat }, serial, of) {
      const title = joinWords([task.name, arm.name, repeat > 1 && `repeat ${repeat}`]);
      line('\n', toned('strong', `[${serial}/${of}] ${title}`));
    },
    onEvent(event, { stages }) {
      const stage = event.type === 'stage_started' ? stages.at(-1) : undefined;
      if (stage) line('  ', toned('dim', joinWords([stage.name, stage.cycle > 0 && `rework ${stage.cycle}`])));
    },
    onTrialEnd: (trial) => line('  ', trialText(trial)),
    onCrossCheck: (task, repeat) =>
      line('\n', toned('dim', joinWords(['Looking for regressions', task, repeat > 1 && `repeat ${repeat}`]))),
  };
}

function trialText(trial: Trial): Text {
  const { success, measures, spend } = trial;
  const mark = success
    ? toned('good', 'success')
    : toned(success === null ? 'warn' : 'bad', success === null ? 'not scored' : 'not done');
  return [mark, ` · ${joinWords([grounds(trial), duration(measures.time_ms), costText(spend)])}`];
}

function grounds({ check, status, reason }: Trial): string {
  if (check !== null) return `hidden check ${check.replace('_', ' ')}`;
  if (reason?.code === 'batch_budget') return "the comparison's limit";
  if (reason?.code === 'blocked') return 'asked a question';
  return (reason === null || status === 'needs_attention' ? status : reason.code).replaceAll('_', ' ');
}
