// The outcome of a `verify` in which no agent has worked.
import { LOG_FOLDER } from '../../chain/layout.ts';
import { isFinished } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import type { ShownRun } from '../../engine/as-it-stands.ts';
import type { Finding } from '../../protocol/claims.ts';
import { ACCEPT_TRAILER } from '../../protocol/given.ts';
import { groupBy } from '../../support/collections.ts';
import { clip, count, duration, oneLine, unbroken } from '../../support/text.ts';
import { checkItems, MARKS, notCheckedItems, outputBlocks, pageSection, untestedNotice } from '../evidence.ts';
import { joinWords } from '../figures.ts';
import { list, nextSection, paragraph, remark, section, someOf, toned } from '../layout/compose.ts';
import type { Block, Document, Item, Text } from '../layout/document.ts';
import type { Screen } from '../layout/screen.ts';
import { terminalText } from '../layout/terminal.ts';
import { nextCommands } from '../next-commands.ts';
import { statusSpan } from '../status-line.ts';
import { findingPoint, type Objection, placeText, pointsOf } from './points.ts';

/** How many entries a list has, and how long a message is. */
export interface Room {
  items: number;
  text: number;
}

export const ROOM_OF_A_PAGE: Room = { items: 30, text: 600 };
const ROOMS_ON_A_SCREEN = [8, 6, 4, 3, 2, 1].map((items): Room => ({ items, text: items > 4 ? 220 : 150 }));
const FEWEST_ROWS = 24;
const LONGEST_REASON = 200;

/** These come by the dozen, and say the same each time. */
const TOLD_TOGETHER: Record<string, string> = {
  test_already_failing: 'They fail at the base too, so they show nothing of the change.',
  test_passes_without_change: 'They pass without the change too, so they only guard what already worked.',
};

/** As much as fits, with a line left for the prompt. */
export function verifyScreen(run: Run, screen: Screen, rows = 2 * FEWEST_ROWS): string {
  const texts = ROOMS_ON_A_SCREEN.map((room) => terminalText(verifyDocument(run, room), screen));
  return texts.find((text) => text.split('\n').length < Math.max(rows, FEWEST_ROWS)) ?? texts.at(-1) ?? '';
}

export function verifyDocument(run: ShownRun, room: Room): Document {
  const { given, reason, measured } = run;
  const title = [`Verify ${run.id}: `, statusSpan(run)];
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
  // What blocks has the room first.
  const spare = blocking.length > 0 ? Math.floor(room.items / 2) : room.items;
  const lesser = (heading: string, items: Item[]): Document =>
    section(heading, list(spare > 0 ? someOf(items, spare) : []));
  return [
    ...section(title, [
      notice && remark('warn', notice),
      remark('dim', joinWords([given?.compared, count(given?.changes.length ?? 0, 'file'), duration(run.activeMs)])),
      reason && !['change_blocked', 'stopped'].includes(reason.code) && paragraph(reason.message),
      outputBlocks(reason?.output),
    ]),
    ...section(`Blocking (${blocking.length})`, [
      list(someOf(itemsOf(blocking, room), room.items)),
      logBlocks(run, blocking),
      acceptingBlocks(run, blocking),
    ]),
    ...lesser('Worth knowing', isFinished(run.status) ? itemsOf(points.slice(blocking.length), room) : []),
    ...lesser('Accepted', run.findings.flatMap(acceptedItems)),
    ...section('Checks', list(isMeasured ? checkItems(run, Math.floor(room.items / 2)) : [])),
    ...lesser('Not checked', isMeasured && isFinished(run.status) ? notCheckedItems(run) : []),
    ...nextSection(nextCommands(run)),
    ...pageSection(run),
  ];
}

function headOf({ place, title }: Objection, limit: number): Text {
  return [toned('strong', place ? `${placeText(place)} ` : ''), clip(title, limit)];
}

/** One fault may show in many places, and is told once. So is each piece of advice. */
function itemsOf(points: readonly Objection[], room: Room): Item[] {
  const causeOf = ({ rule, place, message, subject }: Objection): string =>
    rule in TOLD_TOGETHER ? rule : JSON.stringify([rule, place, message, rule === 'test_did_not_load' || subject]);
  return [...groupBy(points, causeOf).values()].flatMap(([first, ...others]) => {
    if (first === undefined) return [];
    const { rule, blocks, message, advice } = first;
    const told = (others.length > 0 && TOLD_TOGETHER[rule]) || clip(unbroken(message), room.text);
    const isFirst = points.find((one) => one.rule === rule) === first;
    const text = [headOf(first, room.text), others.length > 0 ? toned('dim', ` and ${others.length} more`) : []].flat();
    return { mark: blocks ? MARKS.bad : MARKS.warn, text, notes: [told, isFirst ? advice : ''] };
  });
}

function acceptedItems(finding: Finding): Item[] {
  if (finding.accepted === undefined) return [];
  const notes = [`By ${finding.accepted.by}: ${oneLine(finding.accepted.reason, LONGEST_REASON)}`];
  return [{ mark: MARKS.good, text: headOf(findingPoint(finding), LONGEST_REASON), notes }];
}

/** Where no test is to blame, the cause may be only in there. */
function logBlocks({ id, plan, measured }: Run, blocking: readonly Objection[]): Block[] {
  const failed = blocking.find(({ rule, place }) => rule === 'check_failed' && place === undefined);
  const log = measured?.checks.find(({ check }) => check.name === failed?.subject)?.log;
  return log ? [remark('dim', `Its output: ${plan.settings.handoffDir}/${id}/${LOG_FOLDER}/${log}`)] : [];
}

function acceptingBlocks({ given, findings }: Run, blocking: readonly Objection[]): Block[] {
  const name = blocking.find(({ acceptAs }) => acceptAs)?.acceptAs;
  if (name === undefined) return [];
  const idle = given?.acceptances.findLast(
    ({ by, reason }) => !findings.some(({ accepted }) => accepted?.by === by && accepted.reason === reason),
  );
  const why = idle?.reason ? 'names no such finding, or its file was edited since' : 'gives no " -- REASON"';
  return [
    ...(idle ? [remark('warn', `"${oneLine(idle.name, LONGEST_REASON)}" (${idle.by}) ${why}.`)] : []),
    remark('dim', "To accept one, name it or its file in a commit's message:"),
    ...outputBlocks(`  ${ACCEPT_TRAILER}: ${name} -- REASON`),
  ];
}
