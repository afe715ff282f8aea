// A handoff as prose. No field is trusted to have its type: it may be from 1.2, a lenient run or a custom schema.

import { isFiller, isNotApplicable, sameWords } from '../../protocol/filler.ts';
import { type Fields, fieldsOf, isRecord, listOf, textOf } from '../../support/loose.ts';
import { oneLine } from '../../support/text.ts';
import { list, paragraph, remark, toned } from '../layout/compose.ts';
import type { Block, Item } from '../layout/document.ts';

/** Shown elsewhere, or of no use to a reader. */
const BOOKKEEPING = ['handoff_type', 'timestamp', 'evidence', 'tokens_used', 'total_tokens'];
const SUSPICIONS = ['coverage_gaps', 'properties_believed', 'known_risks', 'property_verification'];
const OPENINGS = ['task_summary', 'summary'];

const LABELS = new Map([
  ['coverage_gaps', 'Gaps admitted'],
  ['technical_constraints', 'Constraints'],
  ['domain_glossary', 'Glossary'],
  ['estimated_complexity', 'Complexity'],
  ['inline_requirements', 'Criteria'],
  ['test_summary', 'Its own tests'],
  ['property_verification', 'Properties, as judged'],
  ['recommended_focus_for_reviewer', 'Look closely at'],
]);

type Field = (name: string) => string;

const labelled = (label: string, text: string): string => text && `${label}: ${text}`;
const inBrackets = (...words: string[]): string => {
  const given = words.filter(Boolean);
  return given.length > 0 ? ` (${given.join(', ')})` : '';
};

/** The entries of the built-in types' lists. */
const ENTRIES: Record<string, (field: Field) => Item> = {
  files_changed: (field) => ({ text: field('path') + inBrackets(field('change_type')), notes: [field('summary')] }),
  functions_added: (field) => ({
    text: (field('signature') || field('name')) + inBrackets(field('file')),
    notes: [field('purpose')],
  }),
  properties_believed: (field) => ({
    text: field('property') + inBrackets(labelled('confidence', field('confidence'))),
    notes: [field('evidence')],
  }),
  bugs_found: (field) => ({
    text: field('description') + inBrackets(field('severity')),
    notes: [
      field('location'),
      labelled('Counterexample', field('counterexample')),
      labelled('Fix', field('suggested_fix')),
    ],
  }),
  issues: (field) => ({
    text: field('description') + inBrackets(field('severity'), field('category')),
    notes: [field('location'), labelled('Fix', field('resolution'))],
  }),
};

function labelOf(name: string): string {
  const words = oneLine(name.replaceAll('_', ' '));
  return LABELS.get(name) ?? words.charAt(0).toUpperCase() + words.slice(1);
}

interface Showing {
  builtIn: boolean;
  /** The same stage's handoff from the cycle before. Lists that it already had are only named. */
  earlier?: Fields;
  /** Fields to leave out. */
  without?: string[];
  /** The texts of claims that a bug now stands for. */
  twins?: string[];
}

/** Less what only pads a list to the length that 1.2 asks for, and what is told elsewhere as a bug. */
function worthReading(value: unknown, twins: readonly string[]): unknown {
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, worthReading(member, twins)]));
  return listOf(value).filter((entry) => {
    const text = textOf(isRecord(entry) ? entry.property : entry);
    return text === '' || !(isFiller(text) || isNotApplicable(text) || twins.some((twin) => sameWords(twin, text)));
  });
}

export function handoffBlocks(handoff: Fields, options: Showing): Block[] {
  const { builtIn, without = [], twins = [] } = options;
  const shown = (name: string, value: unknown): unknown =>
    builtIn && SUSPICIONS.includes(name) ? worthReading(value, twins) : value;
  const fields = Object.entries(handoff)
    .map(([name, value]): [string, unknown] => [name, shown(name, value)])
    .filter(([name, value]) => ![...BOOKKEEPING, ...without].includes(name) && textOf(value) !== '');
  const repeats = ([name, value]: [string, unknown]): boolean =>
    typeof value === 'object' && textOf(shown(name, options.earlier?.[name])) === textOf(value);
  const repeated = fields.filter(repeats).map(([name]) => labelOf(name).toLowerCase());
  const fresh = fields.filter((field) => !repeats(field));
  return [
    ...fresh.filter(([name]) => OPENINGS.includes(name)).map(([, value]) => paragraph(textOf(value))),
    ...fresh
      .filter(([name]) => !OPENINGS.includes(name))
      .flatMap(([name, value]) => fieldBlocks(name, value, options.builtIn)),
    ...(repeated.length > 0 ? [remark('dim', `As in the cycle before: ${repeated.join(', ')}.`)] : []),
  ];
}

function fieldBlocks(name: string, value: unknown, builtIn: boolean): Block[] {
  const label = labelOf(name);
  const sentence = (builtIn && sentenceFor(name, value)) || (typeof value !== 'object' && textOf(value));
  if (sentence) return [paragraph(toned('accent', `${label}: `), sentence)];
  if (!Array.isArray(value)) return list(memberItems(name, fieldsOf(value)), label);
  const entry = builtIn && Object.hasOwn(ENTRIES, name) ? ENTRIES[name] : undefined;
  const items = value.map((element): Item => {
    const item = entry && isRecord(element) ? entry((field) => textOf(element[field])) : undefined;
    return item?.text ? item : anyItem(element);
  });
  const worded = items.filter(({ text }) => text !== '');
  return list(worded, label);
}

function sentenceFor(name: string, value: unknown): string | undefined {
  if (name === 'verdict') return textOf(value).replaceAll('_', ' ');
  if (name === 'quality_score') return `${textOf(value)}/10`;
  if (!isRecord(value)) return undefined;
  const figure = (field: string): string => textOf(value[field]) || '?';
  if (name === 'unit_tests_written') {
    return `${figure('passing')} of ${figure('count')} passing${inBrackets(textOf(value.files))}. ${textOf(value.summary)}`.trim();
  }
  if (name === 'test_summary') {
    const counts = `${figure('passing')} of ${figure('total')} passing, ${figure('failing')} failing, ${figure('skipped')} skipped`;
    return `${counts}. ${labelled('Coverage', textOf(value.coverage_delta))}`.trim();
  }
  if (name !== 'chain_quality') return undefined;
  return `requirements ${figure('requirements_clarity')}, developer's handoff ${figure('dev_handoff_completeness')}, tests ${figure('test_coverage_adequacy')}`;
}

function memberItems(name: string, members: Fields): string[] {
  // A glossary's keys are the project's own terms, to be left as they are spelt.
  const term = (key: string): string => (name === 'domain_glossary' ? key : key.replaceAll('_', ' '));
  return Object.entries(members).flatMap(([key, member]) =>
    listOf(member).map((element) => `${term(key)}: ${textOf(element)}`),
  );
}

function anyItem(element: unknown): Item {
  if (!isRecord(element)) return { text: textOf(element) };
  const [text = '', ...notes] = Object.entries(element)
    .map(([key, member]) => labelled(labelOf(key), textOf(member)))
    .filter(Boolean);
  return { text, notes };
}

/** What the agent reported, beside what the engine put in its place. */
export function correctionItems(handoff: Fields): Item[] {
  return Object.entries(fieldsOf(fieldsOf(handoff.evidence).claimed)).flatMap(([name, claimed]) => {
    const measured = handoff[name];
    if (isRecord(claimed)) {
      return Object.entries(claimed)
        .map(([key, value]) => ({ key, said: textOf(value), seen: textOf(fieldsOf(measured)[key]) }))
        .filter(({ said, seen }) => said !== seen)
        .map(({ key, said, seen }) => ({
          text: `${labelOf(name)}, ${key.replaceAll('_', ' ')}: claimed ${said || 'nothing'}, measured ${seen}`,
        }));
    }
    const [said, seen] = [changeTypes(claimed), changeTypes(measured)];
    return [...new Set([...said.keys(), ...seen.keys()])]
      .filter((path) => said.get(path) !== seen.get(path))
      .map((path) => ({
        text: `${path}: claimed ${said.get(path) ?? 'nothing'}, measured ${seen.get(path) ?? 'no change'}`,
      }));
  });
}

function changeTypes(files: unknown): Map<string, string> {
  return new Map(listOf(files).map((file) => [textOf(fieldsOf(file).path), textOf(fieldsOf(file).change_type)]));
}
