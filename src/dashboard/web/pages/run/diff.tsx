import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { readPatch } from '../../../../project/hunks.ts';
import { sum } from '../../../../support/collections.ts';
import { count } from '../../../../support/text.ts';
import { rowFinder } from '../../../../views/review/placing.ts';
import type { ReviewAnswer, ReviewFile } from '../../../api.ts';
import { Tag } from '../../parts/badge.tsx';
import { Nothing } from '../../parts/card.tsx';
import { Filter, type FilterOption } from '../../parts/filter.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { Loaded } from '../../parts/states.tsx';
import { type Polled, useAnswer } from '../../state/answer.ts';
import { here, parameter, type Query, withQuery } from '../../state/location.ts';
import { arriveAt, DiffLink, targetIn } from './links.tsx';
import { type FileMark, MarkList, Rows } from './rows.tsx';

/** Which run, and for one that has halted, as of when. */
export interface Reviewed {
  route: string;
  halted: string | null;
}

/** Each answer costs the server some calls to git. A halted run's is also asked for when the run moves on. */
const PACE_MS = { live: 3000, halted: 15_000 };

/** What in the address leads to a place on the page. */
const PLACE = ['file', 'line', 'old', 'claim', 'tab'];

export function useReview({ route, halted }: Reviewed, query: Query = {}): Polled<ReviewAnswer> {
  const pace = PACE_MS[halted ? 'halted' : 'live'];
  return useAnswer<ReviewAnswer>(withQuery(`${route}/review`, { ...query, halted }), () => pace);
}

export function RunDiff({ run, whole }: { run: Reviewed; whole?: ReviewAnswer }): JSX.Element {
  const of = parameter('of');
  const slices = whole?.slices.map(({ key, label }): FilterOption => [key, label]) ?? [];
  return (
    <section class="change" id="diff" tabIndex={-1} aria-labelledby="change">
      <header class="row wrap">
        <h2 id="change">The change</h2>
        {Boolean(whole?.files?.length) && <p class="note">Click a line's number, or press Enter on it, to comment.</p>}
        {(slices.length > 0 || of) && (
          <Filter name="of" label="Part of the change" options={[['', 'The whole change'], ...slices]} clears={PLACE} />
        )}
      </header>
      <Files key={of} run={run} of={of} />
    </section>
  );
}

function marksIn({ marks }: ReviewAnswer, path: string): FileMark[] {
  return marks.flatMap(({ place, ...remark }) => (place?.path === path ? { ...remark, ...place } : []));
}

export function LineCounts({ files }: { files: readonly ReviewFile[] }): JSX.Element {
  const [added, removed] = [sum(files.map((file) => file.added)), sum(files.map((file) => file.removed))];
  return (
    <span class="tally tiny">
      {added > 0 && <span class="good">+{added}</span>} {removed > 0 && <span class="bad">−{removed}</span>}
    </span>
  );
}

function Files({ run, of }: { run: Reviewed; of: string | null }): JSX.Element {
  const answer = useReview(run, { of });
  const draw = (review: ReviewAnswer): JSX.Element => {
    const { files, why_not } = review;
    if (!files?.length) return <Nothing text={why_not ?? 'No file has changed.'} />;
    const changed = files.filter(({ type }) => type !== 'unchanged');
    return (
      <div class="files stack">
        <nav aria-label="Files">
          <p class="row note">
            {count(changed.length, 'file')} changed <LineCounts files={changed} />
          </p>
          <ul>{files.map((file) => listedFile(file, marksIn(review, file.path), of))}</ul>
        </nav>
        <div class="stack">
          {files.map((file) => (
            <FileDiff key={file.path} {...{ run, of, file, review }} />
          ))}
        </div>
      </div>
    );
  };
  return <Loaded answer={{ ...answer, failure: answer.data ? undefined : answer.failure }}>{draw}</Loaded>;
}

function listedFile(file: ReviewFile, marks: FileMark[], of: string | null): JSX.Element {
  const open = marks.filter(({ mark }) => mark.tone === 'bad' || mark.tone === 'warn');
  const cut = file.path.lastIndexOf('/') + 1;
  return (
    <li key={file.path}>
      <DiffLink to={{ path: file.path }} of={of} claim={parameter('claim')}>
        <span>
          <Quoted text={file.path.slice(cut)} />{' '}
          <small class="dim">
            <Quoted text={file.path.slice(0, cut)} />
          </small>
        </span>
        {open[0] && (
          <span class={`badge ${open[0].mark.tone}`}>
            {open.length} <span class="unseen">to look at</span>
          </span>
        )}
        <LineCounts files={[file]} />
      </DiffLink>
    </li>
  );
}

interface FileProps {
  run: Reviewed;
  of: string | null;
  file: ReviewFile;
  review: ReviewAnswer;
}

function FileDiff(props: FileProps): JSX.Element {
  const { file, review } = props;
  const { path, type, text } = file;
  const box = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(text !== null && type !== 'deleted');
  const [isWhole, setWhole] = useState(type === 'unchanged');
  const target = targetIn(path);
  useLayoutEffect(() => {
    if (target === undefined) return;
    setOpen(true);
    // A link to a line that no hunk shows opens the whole file. Its row then takes the focus.
    const isShown = text === null || rowFinder(readPatch(text).lines)(target) !== undefined;
    if (target.line === undefined) arriveAt(box.current, 'start');
    else if (!isShown) setWhole(true);
    if (!isOpen || !isShown) box.current?.scrollIntoView();
  }, [here.value]);
  const marks = useMemo(() => marksIn(review, path), [review.marks, path]);
  return (
    <div class="diff" ref={box} tabIndex={-1}>
      <header class="row wrap">
        <h3>
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <code>
              <Quoted text={file.from === undefined ? path : `${file.from} → ${path}`} />
            </code>
          </button>
        </h3>
        {[type !== 'modified' && type, file.binary && 'binary', file.mode].map((word) => word && <Tag>{word}</Tag>)}
        <LineCounts files={[file]} />
        {isOpen && !file.binary && (type === 'modified' || type === 'renamed') && (
          <button type="button" class="small" aria-pressed={isWhole} onClick={() => setWhole(!isWhole)}>
            Whole file
          </button>
        )}
      </header>
      {!isOpen ? (
        marks.length > 0 && <MarkList marks={marks} isHead />
      ) : isWhole || text === null ? (
        <AskedLines {...props} isWhole={isWhole} />
      ) : (
        <Lines {...props} />
      )}
    </div>
  );
}

function AskedLines({ run, of, file, isWhole }: FileProps & { isWhole: boolean }): JSX.Element {
  return (
    <Loaded answer={useReview(run, { of, file: file.path, whole: Number(isWhole) })}>
      {(review) => <Lines {...{ run, of, review }} file={review.files?.[0] ?? file} />}
    </Loaded>
  );
}

function Lines({ run: { route }, of, file: { path, blob, text, binary }, review }: FileProps): JSX.Element {
  const rows = useMemo(() => readPatch(text ?? '').lines, [text]);
  const marks = useMemo(() => marksIn(review, path), [review.marks, path]);
  const ran = new Map(Object.entries(review.proofs)).get(parameter('claim') ?? '')?.ran;
  const lit = useMemo(() => ran?.filter((place) => place.path === path) ?? [], [ran, path]);
  return (
    <div>
      {lit.length > 0 && (
        <p class="lit note">
          A blue edge marks the {count(lit.length, 'changed line')} that the tests of {parameter('claim')} ran here.
        </p>
      )}
      <Rows {...{ route, of, path, blob, rows, marks, lit }} />
      {rows.length === 0 && <Nothing text={binary ? 'A binary file.' : 'No line changed.'} />}
    </div>
  );
}
