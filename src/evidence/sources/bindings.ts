// What gives a name in a file of tests, and where the name is used.
import { ancestors, BLOCKS, fieldText, parts, stringValue } from '../../project/syntax/nodes.ts';
import type { SyntaxNode } from '../../project/syntax/parse.ts';
import { groupBy } from '../../support/collections.ts';
import { contains, spanOf } from './definitions.ts';

/** A statement, or one name of an import or of a group. */
export interface Piece {
  node: SyntaxNode;
  /** Empty where it gives none, or may be wanted from outside the file. */
  names: string[];
}

const LISTS = 'named_imports object_pattern import_spec_list use_list var_spec_list'.split(' ');
const PYTHON_IMPORTS = ['import_statement', 'import_from_statement'];
const USES = 'identifier type_identifier package_identifier shorthand_property_identifier'.split(' ');

export const isStatement = (node: SyntaxNode): boolean => BLOCKS.includes(node.parent?.type ?? '');

export function piecesOf(root: SyntaxNode): Piece[] {
  return root
    .descendantsOfType([...BLOCKS, ...LISTS, ...PYTHON_IMPORTS])
    .flatMap((list) => (PYTHON_IMPORTS.includes(list.type) ? list.childrenForFieldName('name') : parts(list)))
    .filter(({ type }) => !/attribute_item|statement_list/.test(type))
    .map((node) => ({ node, names: namesOf(node) }));
}

function namesOf(node: SyntaxNode | null | undefined): string[] {
  if (!node) return [];
  const field = (name: string): string[] => namesOf(node.childForFieldName(name));
  if (/identifier(_pattern)?$/.test(node.type) && node.type !== 'scoped_identifier') return [node.text];
  if (node.childForFieldName('alias')) return field('alias');
  switch (node.type) {
    case 'import_spec': {
      const path = stringValue(node.childForFieldName('path') ?? node).replace(/[./]v\d+$|[.-]go$/, '');
      return [fieldText(node, 'name') || path.replace(/.*[/-]/, '')];
    }
    case 'dotted_name':
      return namesOf(parts(node)[0]);
    case 'import_from_statement':
      return node.childrenForFieldName('name').flatMap(namesOf);
    case 'decorated_definition':
      return /autouse/.test(node.text) ? [] : field('definition');
    case 'expression_statement':
      return parts(node)[0]?.type === 'assignment' ? namesOf(parts(node)[0]?.childForFieldName('left')) : [];
    case 'short_var_declaration':
      return field('left');
    case 'pair_pattern':
      return field('value');
    case 'scoped_use_list':
      return field('list');
    case 'use_wildcard':
      return ['*'];
    // Methods go with their type.
    case 'impl_item':
      return [/\w+/.exec(fieldText(node, 'type'))?.[0] ?? ''];
    case 'method_declaration':
      return [/(\w+)(\[.*\])?\)$/.exec(fieldText(node, 'receiver'))?.[1] ?? fieldText(node, 'name')];
  }
  if (node.childForFieldName('name')) return node.childrenForFieldName('name').flatMap(namesOf);
  const isGroup = /_declaration$|import|_list$|_pattern$/.test(node.type);
  return isGroup ? parts(node).flatMap(namesOf) : [];
}

/** The places, in the scope of a piece, that may mean it. A fixture of pytest can be named in a string. */
export function findUses(root: SyntaxNode, pieces: readonly Piece[]): (piece: Piece) => SyntaxNode[] {
  const named = root.descendantsOfType(root.type === 'module' ? [...USES, 'string_content'] : USES);
  // A format string of Rust can hold a name.
  const formats = root.type === 'source_file' ? root.descendantsOfType('string_content') : [];
  const byName = groupBy(named, ({ text }) => text);
  // What Rust makes public has users that the file does not show, so its uses here say nothing.
  const open = pieces
    .filter(({ node }) => node.firstChild?.type === 'visibility_modifier')
    .flatMap(({ names }) => names);
  return ({ node, names }) => {
    if (names.some((name) => open.includes(name))) return [];
    const scope = scopeOf(node) ?? root;
    // A class's members are in reach of its heirs.
    const reach = spanOf(scope.parent?.type.startsWith('class_') ? root : scope);
    const isPackage = node.type === 'import_spec' || node.descendantsOfType('import_spec').length > 0;
    return names.flatMap((name) => {
      const own = pieces.filter((piece) => piece.names.includes(name) && scopeOf(piece.node)?.id === scope.id);
      return [...(byName.get(name) ?? []), ...formats.filter(({ text }) => text.includes(`{${name}`))]
        .filter((use) => contains(reach, use) && !own.some((giver) => contains(giver.node, use)))
        .filter((use) => !isPackage || use.nextSibling?.type === '.');
    });
  };
}

function scopeOf(node: SyntaxNode): SyntaxNode | undefined {
  return ancestors(node).findLast(({ type }) => BLOCKS.includes(type));
}
