import { type PlotOptions, plot } from '@observablehq/plot';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Props<Data> {
  label: string;
  /** It is drawn again when this changes, or its width. */
  data: Data;
  draw: (data: Data, width: number) => PlotOptions;
}

export function Chart<Data>({ label, data, draw }: Props<Data>): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = frame.current;
    if (element === null) return undefined;
    let drawnAt = 0;
    const redraw = (): void => {
      const width = element.clientWidth;
      if (width === drawnAt) return;
      drawnAt = width;
      const svg = plot({ ...draw(data, width), width });
      // The page's policy refuses inline styles, so charts.css stands in for these.
      svg.querySelector('style')?.remove();
      svg.setAttribute('aria-hidden', 'true');
      element.replaceChildren(svg);
    };
    redraw();
    const observer = new ResizeObserver(() => requestAnimationFrame(redraw));
    observer.observe(element);
    return () => observer.disconnect();
  }, [data]);
  return <div ref={frame} class="chart dim" role="img" aria-label={label} />;
}
