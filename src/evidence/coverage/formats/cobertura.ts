import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { addHits, type Hits } from './hits.ts';

/** Paths are relative to one of the `sources`. Throws on a file that is cut short. */
export function parseCobertura(text: string): { hits: Hits; sources: string[] } {
  const hits: Hits = new Map();
  const { root } = parseXml(text);
  for (const measured of descend(root, 'packages', 'package', 'classes', 'class')) {
    // The lines under <methods> repeat these.
    for (const { attributes } of descend(measured, 'lines', 'line')) {
      addHits(hits, measured.attributes.filename ?? '', Number(attributes.number), Number(attributes.hits));
    }
  }
  return { hits, sources: descend(root, 'sources', 'source').map((source) => source.text.trim()) };
}

function descend(element: XmlElement | null, ...[name, ...rest]: string[]): XmlElement[] {
  if (element === null) return [];
  if (name === undefined) return [element];
  return element.children.flatMap((child) =>
    child instanceof XmlElement && child.name === name ? descend(child, ...rest) : [],
  );
}
