import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count } from '../../../../support/text.ts';
import type { Action, Controls, Offer } from '../../../../views/actions.ts';
import { paragraph } from '../../../../views/layout/compose.ts';
import type { ActionAnswer } from '../../../api.ts';
import { Blocks } from '../../parts/blocks.tsx';
import { Notes, Prose, Quoted, Verbatim } from '../../parts/quoted.tsx';
import { Notice } from '../../parts/states.tsx';
import { refreshAnswers } from '../../state/answer.ts';
import { forgetComments, writtenComments } from '../../state/comments.ts';
import { keyHeader, maySteer } from '../../state/key.ts';
import { type ApiReply, askServer } from '../../state/server.ts';

interface Wording {
  label: string;
  done: string;
  /** The label of a box for prose, or of a `short` one for a value. */
  field?: string;
  short?: boolean;
  optional?: boolean;
  takesComments?: boolean;
  /** Whether the command's dry run is shown first. */
  previewed?: boolean;
}

const RESUMED = 'Resumed';
const SEND_BACK: Wording = { label: 'Send back', done: 'Sent back', field: 'What should change', takesComments: true };
const MAY_COMMENT = { optional: true, takesComments: true };
const WORDS: Record<Action, Wording> = {
  answer: { label: 'Answer', done: 'Answered', field: 'Your answer', takesComments: true },
  approve: { label: 'Approve', done: RESUMED },
  tell: { label: 'Send a note', done: 'The run has your note', field: 'Your note', takesComments: true },
  stop: { label: 'Stop', done: 'Stopped' },
  resume: { label: 'Resume', done: RESUMED },
  wait: { label: 'Wait for the quota', done: 'The run goes on when the quota is back' },
  budget: { label: 'Raise the budget', done: RESUMED, field: 'New total in dollars, or "none"', short: true },
  model: { label: 'Change the model', done: RESUMED, field: 'Model', short: true },
  rework: { label: 'One more cycle', done: 'Sent to rework', field: 'What to change', ...MAY_COMMENT },
  pr: { label: 'Open the pull request', done: 'Done' },
  commit: { label: 'Commit', done: 'Committed', field: 'Another message', optional: true, previewed: true },
  undo: { label: 'Undo', done: 'Done', previewed: true },
};
/** A commit waits for the project's hooks. */
const PATIENCE_MS = 30 * 60_000;
/** The run's first moves after an action are part of it. */
const SETTLING_MS = 10_000;

/** A form keeps the state that it was opened on, so no poll puts another question above an answer. */
interface Chosen {
  route: string;
  offer: Offer;
  steering: Controls;
  opener: HTMLElement;
}
const chosen = signal<Chosen | null>(null);

function wordsFor({ action }: Offer, { question }: Controls): Wording {
  return action === 'answer' && !question ? SEND_BACK : WORDS[action];
}

function send({ route, offer, steering }: Chosen, fields: object): Promise<ApiReply<ActionAnswer>> {
  const body = JSON.stringify({ action: offer.action, as_of: steering.as_of, ...fields });
  const headers = { ...keyHeader(), 'Content-Type': 'application/json' };
  return askServer(`${route}/actions`, { method: 'POST', headers, body }, PATIENCE_MS);
}

interface Steered {
  route: string;
  steering?: Controls;
}

type Outcome = ActionAnswer & { title: string };

export function Actions({ route, steering }: Steered): JSX.Element {
  const [outcome, setOutcome] = useState<(Outcome & { at: number }) | null>(null);
  // It outlasts a form, so that a refusal loses nothing that was typed.
  const [drafts, setDrafts] = useState<Partial<Record<Action, string>>>({});
  const status = useRef<HTMLDivElement>(null);
  const open = chosen.value?.route === route ? chosen.value : null;
  useLayoutEffect(() => setOutcome((last) => (open ? null : last)), [open]);
  useLayoutEffect(() => () => void (chosen.value = null), [route]);
  useLayoutEffect(() => {
    if (outcome) status.current?.scrollIntoView({ block: 'nearest' });
  }, [outcome]);
  const report = (one: Outcome, closes: boolean): void => {
    setOutcome({ ...one, at: Date.now() });
    if (!closes) return;
    chosen.value = null;
    status.current?.focus();
  };
  const offers = steering?.offers ?? [];
  // "Sent to rework" would mislead above a cycle that has ended.
  useLayoutEffect(
    () => setOutcome((last) => (last && Date.now() - last.at < SETTLING_MS ? last : null)),
    [offers.map(({ action }) => action).join()],
  );
  return (
    <section class="actions" aria-label="Actions">
      {offers.length > 0 && !maySteer() && (
        <Notes notes={['This link only reads. To act on the run from here, run `neuralrelay open` in its project.']} />
      )}
      {steering && offers.length > 0 && maySteer() && (
        <div class="row wrap">
          {offers.map((offer) => (
            <button
              key={offer.action}
              type="button"
              aria-expanded={open?.offer.action === offer.action}
              onClick={({ currentTarget: opener }) => (chosen.value = { route, offer, steering, opener })}
            >
              {wordsFor(offer, steering).label}…
            </button>
          ))}
        </div>
      )}
      {open && (
        <ActionForm
          key={open.offer.action + open.steering.as_of}
          open={open}
          text={drafts[open.offer.action] ?? ''}
          setText={(text) => setDrafts((before) => ({ ...before, [open.offer.action]: text }))}
          report={report}
        />
      )}
      <div role="status" tabIndex={-1} ref={status}>
        {outcome && (
          <Notice tone={outcome.done ? 'good' : 'bad'} title={outcome.title}>
            {outcome.said && <Verbatim text={outcome.said} />}
          </Notice>
        )}
      </div>
    </section>
  );
}

interface FormProps {
  open: Chosen;
  text: string;
  setText: (text: string) => void;
  report: (outcome: Outcome, closes: boolean) => void;
}

function ActionForm({ open, text, setText, report }: FormProps): JSX.Element {
  const { route, offer, steering, opener } = open;
  const words = wordsFor(offer, steering);
  const form = useRef<HTMLFormElement>(null);
  const [preview, setPreview] = useState('');
  const [busy, setBusy] = useState(Boolean(words.previewed));
  const [allow, setAllow] = useState<string[]>([]);
  const [withComments, setWithComments] = useState(true);
  const drafted = words.takesComments ? writtenComments(route) : [];
  const comments = withComments ? drafted : [];
  const { question, rules } = offer.action === 'answer' ? steering : { question: '', rules: [] };
  const optional = words.optional || allow.length > 0 || (offer.action === 'tell' && comments.length > 0);

  const refused = ({ data, failure }: ApiReply<ActionAnswer>, closes: boolean, known = 'Not done'): void => {
    const title = failure?.status === null ? 'It may not have been done' : known;
    report({ done: false, title, said: data?.said ?? failure?.message ?? '' }, closes);
  };
  // Not the button that acts, which a key that is held down would press.
  useLayoutEffect(() => (form.current?.querySelector<HTMLElement>('.field > *') ?? form.current)?.focus(), [open]);
  useLayoutEffect(() => {
    if (!words.previewed) return;
    void send(open, { dry_run: true }).then((reply) => {
      if (!form.current) return;
      if (!reply.data?.done) return refused(reply, true);
      setPreview(reply.data.said.replace(/\nNothing was changed\.$/m, ''));
      setBusy(false);
    });
  }, []);

  const act = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    const reply = await send(open, { text, allow, comments });
    // The comments are in the chain before the command is run, and so whatever it said.
    const delivered = reply.data !== undefined && comments.length > 0;
    if (delivered) forgetComments(route, comments);
    await refreshAnswers();
    setBusy(false);
    const sent = `${count(comments.length, 'comment')} sent`;
    if (!reply.data?.done && delivered) return refused(reply, true, `${sent}, but the rest was not done`);
    if (!reply.data?.done) return refused(reply, reply.failure?.status === 409);
    setText('');
    report({ ...reply.data, title: delivered ? `${words.done}: ${sent}` : words.done }, true);
  };
  const tick = (rule: string, isOn: boolean): void =>
    setAllow(rules.filter((one) => (one === rule ? isOn : allow.includes(one))));
  const cancel = (): void => {
    chosen.value = null;
    opener.focus();
  };
  const box = {
    value: text,
    required: !optional,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => setText(currentTarget.value),
  };
  return (
    <form
      class="card stack"
      aria-label={words.label}
      tabIndex={-1}
      ref={form}
      onSubmit={(event) => void act(event)}
      onKeyDown={({ key, isComposing }) => key === 'Escape' && !isComposing && cancel()}
    >
      <h2>
        <Prose text={offer.why.replace(/^./, (first) => first.toUpperCase())} />
      </h2>
      {question && <Blocks blocks={[paragraph(question)]} />}
      {preview && <Verbatim text={preview} />}
      {words.field && (
        <label class="field">
          {optional ? `${words.field} (optional)` : words.field}
          {words.short ? <input {...box} /> : <textarea {...box} />}
        </label>
      )}
      {rules.map((rule) => (
        <label key={rule} class="row">
          <input type="checkbox" onChange={({ currentTarget }) => tick(rule, currentTarget.checked)} />
          <span>
            Allow{' '}
            <code>
              <Quoted text={rule} />
            </code>{' '}
            for this run
          </span>
        </label>
      ))}
      {drafted.length > 0 && (
        <label class="row">
          <input type="checkbox" checked={withComments} onChange={() => setWithComments(!withComments)} />
          Send my {count(drafted.length, 'comment')}, each as a request of its own
        </label>
      )}
      <Notes notes={comments.map(({ path, line, comment }) => `${path}:${line}: ${comment}`)} />
      {offer.spends && (
        <p>
          <strong>This costs money:</strong> it sets agents to work, in the environment that the dashboard was started
          in. {offer.action !== 'budget' && steering.limit}
        </p>
      )}
      {offer.pushes && (
        <p>
          <strong>This pushes</strong> the run's branch to GitHub{offer.spends && ', once the run has finished'}.
        </p>
      )}
      <div class="row">
        <button type="submit" class={busy ? '' : 'primary'} aria-disabled={busy}>
          {busy && (preview || !words.previewed) ? 'Working…' : words.label}
        </button>
        <button type="button" onClick={cancel}>
          {busy ? 'Close' : 'Cancel'}
        </button>
      </div>
    </form>
  );
}

/** Stays in view while comments wait, and opens the form that gets them worked on soonest. */
export function SendComments({ route, steering }: Steered): JSX.Element | null {
  const offer = steering?.offers.find((one) => wordsFor(one, steering).takesComments);
  const amount = writtenComments(route).length;
  if (!steering || !offer || !maySteer() || amount === 0) return null;
  const how = { rework: 'as one rework', tell: 'as notes' }[offer.action as string] ?? 'with your reply';
  return (
    <p class="unsent row card">
      {count(amount, 'comment')} not sent
      <button
        type="button"
        class="primary"
        onClick={({ currentTarget: opener }) => (chosen.value = { route, offer, steering, opener })}
      >
        Send {how}…
      </button>
    </p>
  );
}
