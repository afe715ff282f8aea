// One file's lines, with their colours, marks and comments.
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { DiffLine } from '../../../../project/hunks.ts';
import { spelledOut } from '../../../../views/layout/document.ts';
import type { Remark } from '../../../../views/review/marks.ts';
import { type DiffPlace, placeMarks, rowFinder } from '../../../../views/review/placing.ts';
import { Items } from '../../parts/blocks.tsx';
import { type CommentedLine, commentsOn, isSameLine, setComment } from '../../state/comments.ts';
import { here } from '../../state/location.ts';
import type { Colouring, Tinted } from './colours.worker.ts';
import { CommentBox } from './comments.tsx';
import { arriveAt, targetIn } from './links.tsx';

export type FileMark = Remark & DiffPlace;

export interface RowsProps {
  route: string;
  of: string | null;
  path: string;
  blob?: string;
  rows: DiffLine[];
  marks: FileMark[];
  /** The lines that the chosen claim's tests ran. */
  lit: DiffPlace[];
}

/** The browser lays out only the groups that are in sight, and only those are coloured. diff.css has the same number. */
const GROUP = 50;
/** Rows up to here are always in the page, where the browser's own search finds them. */
const ALWAYS_DRAWN = 5000;
const MOST_AT_HEAD = 2;

let worker: Worker | undefined;

/** Until they come, or if they never do, the lines are plain. */
function useColours({ path, rows }: Colouring, isWanted: boolean): Tinted[][] | undefined {
  const [made, setMade] = useState<{ rows: DiffLine[]; pieces: Tinted[][] }>();
  useEffect(() => {
    if (!isWanted) return;
    const { port1, port2 } = new MessageChannel();
    port1.addEventListener('message', ({ data }: MessageEvent<Tinted[][]>) => setMade({ rows, pieces: data }));
    port1.start();
    worker ??= new Worker('/assets/colours.js', { type: 'module' });
    worker.postMessage({ path, rows }, [port2]);
    return () => port1.close();
  }, [path, rows, isWanted]);
  return made?.rows === rows ? made.pieces : undefined;
}

export function Rows({ route, of, path, blob, rows, marks, lit }: RowsProps): JSX.Element {
  const body = useRef<HTMLDivElement>(null);
  const [isSeen, setSeen] = useState(false);
  const pieces = useColours({ path, rows }, isSeen);
  const rowOf = useMemo(() => rowFinder(rows), [rows]);
  const placed = useMemo(() => placeMarks(rows, marks), [rows, marks]);
  const buttonAt = (index: number | undefined): HTMLElement | null | undefined =>
    body.current?.querySelector<HTMLElement>(`[data-row="${index}"]`);
  const lineAt = (index: number): CommentedLine => {
    const { before = 0, after, text = '' } = rows[index] ?? {};
    return { path, line: after ?? before, removed: after === undefined, text: text.slice(1), of, blob };
  };
  const commented = commentsOn(route).flatMap((one) => {
    const index = one.path === path ? rowOf(one) : undefined;
    return index !== undefined && isSameLine(one, lineAt(index)) ? index : [];
  });
  const target = rowOf(targetIn(path) ?? {});
  useLayoutEffect(() => arriveAt(buttonAt(target), 'center'), [target, here.value]);

  const draw = useMemo(() => {
    const stripes = new Map<number | undefined, string>();
    for (const { line = 0, span = 1, removed, mark } of marks.toReversed())
      for (let at = line; at < line + span; at++) stripes.set(rowOf({ line: at, removed }), `marked-${mark.tone}`);
    for (const place of lit) stripes.set(rowOf(place), 'lit');
    const first = rows.findIndex(({ before, after }) => before ?? after);
    return (index: number, isNear: boolean, hasComment: boolean): (JSX.Element | false | undefined)[] => {
      const row = rows[index] as DiffLine;
      const below = placed.below.get(index);
      const shown = isNear ? pieces?.[index] : undefined;
      return [
        drawRow(row, index, { stripe: stripes.get(index), isFirst: index === first, pieces: shown }),
        below && <MarkList key={`marks ${index}`} marks={below} />,
        hasComment && (
          <div key={`comment ${index}`} class="comment" data-under={index}>
            <CommentBox route={route} line={lineAt(index)} leave={() => buttonAt(index)?.focus()} />
          </div>
        ),
      ];
    };
  }, [rows, placed, pieces, lit]);

  const rowIn = ({ target: from }: Event): number => Number((from as Element).closest('button')?.dataset.row);
  const onClick = (event: MouseEvent): void => {
    const index = rowIn(event);
    if (Number.isNaN(index)) return;
    if (!commented.includes(index)) setComment(route, lineAt(index), '');
    // Preact draws the box in a microtask, queued before this one.
    queueMicrotask(() => body.current?.querySelector<HTMLElement>(`[data-under="${index}"] textarea`)?.focus());
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = step && [1, 2, 3].map((far) => buttonAt(rowIn(event) + far * step)).find(Boolean);
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
  const starts = Array.from({ length: Math.ceil(rows.length / GROUP) }, (_, group) => group * GROUP);
  return (
    <div ref={body} onClick={onClick} onKeyDown={onKeyDown}>
      {placed.head.length > 0 && <MarkList marks={placed.head} isHead />}
      {starts.map((start) => {
        const indexes = { start, end: Math.min(start + GROUP, rows.length) };
        const isIn = (index = -1): boolean => start <= index && index < indexes.end;
        const isNeeded = start < ALWAYS_DRAWN || isIn(target);
        return <Group key={start} {...indexes} {...{ draw, isNeeded, setSeen }} commented={commented.filter(isIn)} />;
      })}
    </div>
  );
}

interface GroupProps {
  start: number;
  end: number;
  isNeeded: boolean;
  commented: number[];
  draw: (index: number, isNear: boolean, hasComment: boolean) => unknown[];
  setSeen: (is: true) => void;
}

function Group({ start, end, isNeeded, commented, draw, setSeen }: GroupProps): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const notice = (entries: IntersectionObserverEntry[]): void => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      setNear(true);
      setSeen(true);
    };
    const watcher = new IntersectionObserver(notice, { rootMargin: '100%' });
    if (element.current) watcher.observe(element.current);
    return () => watcher.disconnect();
  }, []);
  // Preact skips what it is given again, so neither a poll nor a keystroke draws the rows anew.
  return useMemo(() => {
    const indexes = Array.from({ length: isNear || isNeeded ? end - start : 0 }, (_, at) => start + at);
    return (
      <div class={indexes.length > 0 ? 'rows' : 'rows undrawn'} ref={element}>
        {indexes.flatMap((index) => draw(index, isNear, commented.includes(index)).filter(Boolean))}
      </div>
    );
  }, [draw, isNear, isNeeded, commented.join()]);
}

interface RowLook {
  stripe?: string;
  /** A file is one stop for Tab. The arrows go from line to line. */
  isFirst: boolean;
  pieces?: Tinted[];
}

function drawRow({ kind, text, before, after }: DiffLine, index: number, look: RowLook): JSX.Element {
  const number = after ?? before;
  if (number === undefined)
    return (
      <div key={index} class="line hunk">
        <code>{spelledOut(text)}</code>
      </div>
    );
  const label = `Comment on ${kind === 'same' ? '' : `${kind} `}line ${number}${look.stripe === 'lit' ? ', which the test ran' : ''}`;
  const numbers = { 'data-row': index, 'data-before': before, 'data-after': after };
  const coloured = look.pieces?.map(([piece, classes]) => (classes ? <span class={classes}>{piece}</span> : piece));
  return (
    <div key={index} class={`line ${kind} ${look.stripe ?? ''}`}>
      <button type="button" {...numbers} tabIndex={look.isFirst ? 0 : -1} aria-label={label} />
      <code>{coloured ?? spelledOut(text.slice(1))}</code>
    </div>
  );
}

export function MarkList({ marks, isHead }: { marks: FileMark[]; isHead?: boolean }): JSX.Element {
  const where = ({ line, was, removed }: FileMark): string => {
    if (was !== undefined) return `At line ${was} of another version of this file.`;
    return isHead && line !== undefined ? `At line ${line}${removed ? ', before the change' : ''}.` : '';
  };
  const items = marks.map((one) => ({ ...one, notes: [...one.notes, where(one)] }));
  return (
    <div class="marks">
      <Items items={items} most={isHead ? MOST_AT_HEAD : undefined} />
    </div>
  );
}
