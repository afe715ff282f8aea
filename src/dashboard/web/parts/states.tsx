// What is shown when there is nothing to show: not yet, not any, or not now.
import type { ComponentChildren, JSX } from 'preact';
import type { Polled } from '../state/answer.ts';
import { type ApiFailure, mayPass } from '../state/server.ts';
import { Icon, type IconName } from './icon.tsx';
import { Notes, Prose } from './quoted.tsx';

interface Message {
  title: string;
  /** A paragraph beneath the title. */
  text?: string;
  children?: ComponentChildren;
}

interface EmptyProps extends Message {
  icon: IconName;
  /** Where to go from here. */
  way?: { href: string; label: string };
}

const NOTICE_ICONS = { good: 'check', warn: 'warning', bad: 'warning', accent: 'info' } as const;

export function Empty({ icon, title, text, children, way }: EmptyProps): JSX.Element {
  return (
    <section class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <Notes notes={[text]} />
      {children}
      {way && (
        <a class="button" href={way.href}>
          {way.label}
        </a>
      )}
    </section>
  );
}

export function Notice({ tone, title, text, children }: Message & { tone: keyof typeof NOTICE_ICONS }): JSX.Element {
  return (
    <div class={`notice ${tone}`}>
      <Icon name={NOTICE_ICONS[tone]} />
      <div>
        <strong>
          <Prose text={title} />
        </strong>
        <Notes notes={[text]} />
        {children}
      </div>
    </div>
  );
}

/** An answer that was had once stays on the page, with a warning, while the server is away. */
export function Loaded<T>(props: { answer: Polled<T>; children: (data: T) => ComponentChildren }): JSX.Element {
  const { data, failure, pending } = props.answer;
  if (data === undefined && failure) return <div role="alert">{drawFailure(failure)}</div>;
  if (data === undefined)
    return (
      <p class="loading nothing dim" role="status" aria-busy="true">
        Loading…
      </p>
    );
  return (
    <div class="stack" aria-busy={pending}>
      {failure && (
        <div role="alert">
          <Notice tone="warn" title="This may be out of date" text={`${failure.message} Trying again…`} />
        </div>
      )}
      {props.children(data)}
    </div>
  );
}

function drawFailure(failure: ApiFailure): JSX.Element {
  const { status, message } = failure;
  const title = status === null ? 'No connection' : status === 404 ? 'Not found' : 'This cannot be shown';
  const restart = status === null ? ' Start it again if it was stopped.' : '';
  if (mayPass(failure))
    return <Empty icon="warning" title={title} text={`${message}${restart} This page keeps trying by itself.`} />;
  const way = { href: '/runs', label: 'See all runs' };
  return <Empty icon={status === 404 ? 'search' : 'warning'} title={title} text={message} way={way} />;
}
