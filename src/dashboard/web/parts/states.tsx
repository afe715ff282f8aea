// What is shown when there is nothing to show: not yet, not any, or not now.
import type { ComponentChildren, JSX } from 'preact';
import type { Tone } from '../../../views/layout/document.ts';
import type { Polled } from '../state/answer.ts';
import { type ApiFailure, mayPass } from '../state/server.ts';
import { Icon, type IconName } from './icon.tsx';
import { Prose } from './quoted.tsx';

interface Message {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}

interface EmptyProps extends Message {
  /** Where to go from here. */
  way?: { href: string; label: string };
}

export function Empty({ icon, title, children, way }: EmptyProps): JSX.Element {
  return (
    <section class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
      {way && (
        <a class="button" href={way.href}>
          {way.label}
        </a>
      )}
    </section>
  );
}

export function Notice({ icon, tone, title, text, children }: Message & { tone: Tone; text?: string }): JSX.Element {
  return (
    <div class={`notice ${tone}`}>
      <Icon name={icon} />
      <div>
        <strong>
          <Prose text={title} />
        </strong>
        {text && (
          <p>
            <Prose text={text} />
          </p>
        )}
        {children}
      </div>
    </div>
  );
}

/** An answer that was had once stays on the page, with a warning, while the server is away. */
export function Loaded<T>(props: { answer: Polled<T>; children: (data: T) => ComponentChildren }): JSX.Element {
  const { data, failure, pending } = props.answer;
  if (data === undefined) return failure ? <Failed failure={failure} /> : <Loading />;
  return (
    <div class="stack" aria-busy={pending}>
      {failure && (
        <div role="alert">
          <Notice
            icon="warning"
            tone="warn"
            title="This may be out of date"
            text={`${failure.message} Trying again…`}
          />
        </div>
      )}
      {props.children(data)}
    </div>
  );
}

function Loading(): JSX.Element {
  return (
    <div class="loading" role="status" aria-busy="true">
      <span class="unseen">Loading</span>
      <div />
      <div />
    </div>
  );
}

function Failed({ failure }: { failure: ApiFailure }): JSX.Element {
  const { status, message } = failure;
  const title = status === null ? 'No connection' : status === 404 ? 'Not found' : 'This cannot be shown';
  const way = mayPass(failure) ? undefined : { href: '/runs', label: 'See all runs' };
  return (
    <div role="alert">
      <Empty icon={status === 404 ? 'search' : 'warning'} title={title} way={way}>
        <p>
          <Prose text={message} />
          {status === null && ' Start it again if it was stopped.'}
          {mayPass(failure) && ' This page keeps trying by itself.'}
        </p>
      </Empty>
    </div>
  );
}
