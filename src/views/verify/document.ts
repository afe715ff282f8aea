// The outcome of a `verify` in which no agent has worked.
import { isFinished } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { ACCEPT_TRAILER } from '../../protocol/given.ts';
import { clip, count, duration, oneLine, unbroken } from '../../support/text.ts';
import { checkItems, MARKS, notCheckedItems, outputBlocks, untestedNotice } from '../evidence.ts';
import { joinWords } from '../figures.ts';
import { list, nextSection, paragraph, remark, section, someOf, toned } from '../layout/compose.ts';
import type { Document, Item } from '../layout/document.ts';
import type { Screen } from '../layout/screen.ts';
import { terminalText } from '../layout/terminal.ts';
import { nextCommands } from '../next-commands.ts';
import { statusTone, statusWord } from '../status-line.ts';
import { findingPoint, type Objection, placeText, pointsOf } from './points.ts';

/** How many entries a list has, and how long a message is. */
export interface Room {
  items: number;
  text: number;
}

export const ROOM_OF_A_PAGE: Room = { items: 30, text: 600 };
const ROOMS_ON_A_SCREEN = [8, 6, 4, 3, 2, 1].map((items): Room => ({ items, text: items > 4 ? 300 : 150 }));
const FEWEST_ROWS = 24;

/** These come by the dozen, and say the same each time. */
const TOLD_TOGETHER: Record<string, string> = {
  test_already_failing: 'fail at the base too, so they show nothing of the change',
  test_passes_without_change: 'pass without the change too, so they only guard what already worked',
};

/** As much as fits, with a line left for the prompt. */
export function verifyScreen(run: Run, screen: Screen, rows = 2 * FEWEST_ROWS): string {
  const texts = ROOMS_ON_A_SCREEN.map((room) => terminalText(verifyDocument(run, room), screen));
  return texts.find((text) => text.split('\n').length < Math.max(rows, FEWEST_ROWS)) ?? texts.at(-1) ?? '';
}

export function verifyDocument(run: Run, room: Room): Document {
  const { given, reason, measured } = run;
  const title = [`Verify ${run.id}: `, toned(statusTone(run), statusWord(run))];
  if (given?.base === run.base)
    return section(title, [
      paragraph(`Nothing differs, so no check was run: ${given.compared}.`),
      remark('dim', '--base REF compares with an earlier commit.'),
    ]);

  // Until the change is measured, the findings are the base's.
  const isMeasured = measured?.tree === run.tree;
  const points = isMeasured ? pointsOf(run) : [];
  const blocking = points.filter(({ blocks }) => blocks);
  const notice = isMeasured && untestedNotice(run);
  const accepted = run.findings.flatMap((finding) =>
    finding.accepted
      ? [
          {
            ...pointItem(findingPoint(finding), room),
            mark: MARKS.good,
            notes: [`By ${finding.accepted.by}: ${oneLine(finding.accepted.reason, room.text)}`],
          },
        ]
      : [],
  );
  // What blocks has the room first.
  const lesser = (heading: string, items: Item[]): Document =>
    blocking.length > 0 && room.items <= 2
      ? []
      : section(heading, list(someOf(items, blocking.length > 0 ? Math.floor(room.items / 2) : room.items)));
  return [
    ...section(title, [
      notice && remark('warn', notice),
      remark('dim', joinWords([given?.compared, count(given?.changes.length ?? 0, 'file'), duration(run.activeMs)])),
      reason && !['change_blocked', 'stopped'].includes(reason.code) && paragraph(reason.message),
      outputBlocks(reason?.output),
    ]),
    ...section(`Blocking (${blocking.length})`, [
      list(
        someOf(
          blocking.map((point) => pointItem(point, room)),
          room.items,
        ),
      ),
      acceptingBlocks(blocking),
    ]),
    ...lesser(
      'Worth knowing',
      noteItems(
        points.filter(({ blocks }) => !blocks),
        room,
      ),
    ),
    ...lesser('Accepted', accepted),
    ...section('Checks', list(isMeasured ? checkItems(run, Math.floor(room.items / 2)) : [])),
    ...lesser('Not checked', isMeasured && isFinished(run.status) ? notCheckedItems(run) : []),
    ...nextSection(nextCommands(run)),
  ];
}

function pointItem({ blocks, place, title, message, advice }: Objection, room: Room): Item {
  return {
    mark: blocks ? MARKS.bad : MARKS.warn,
    text: [toned('strong', place ? `${placeText(place)} ` : ''), clip(title, room.text)],
    notes: [[clip(unbroken(message), room.text), advice].filter(Boolean).join('\n')],
  };
}

function noteItems(notes: readonly Objection[], room: Room): Item[] {
  return notes.flatMap((point) => {
    const [alike, words] = [notes.filter(({ rule }) => rule === point.rule), TOLD_TOGETHER[point.rule]];
    if (words === undefined || alike.length < 2) return pointItem(point, room);
    const first = point.place ? placeText(point.place) : oneLine(point.subject, room.text);
    return point === alike[0]
      ? { mark: MARKS.warn, text: `${alike.length} tests ${words}. The first is ${first}.` }
      : [];
  });
}

function acceptingBlocks(blocking: readonly Objection[]): Document[number]['blocks'] {
  const name = blocking.find(({ acceptAs }) => acceptAs)?.acceptAs;
  if (name === undefined) return [];
  const text = `  ${ACCEPT_TRAILER}: ${name} -- REASON`;
  return [
    remark('dim', "To accept one, name it or its file in a commit's message:"),
    { kind: 'verbatim', text, language: 'text' },
  ];
}
