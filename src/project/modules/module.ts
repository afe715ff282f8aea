// What a file imports and exports, read from its syntax.
import { ancestors, fieldText, isString, lineOf, nameOf, parts, stringValue } from '../syntax/nodes.ts';
import { grammarOf, readSyntax, type SyntaxNode } from '../syntax/parse.ts';

export interface Import {
  specifier: string;
  line: number;
  /** The names without which the import itself fails. "*" passes on all that there are. */
  names: string[];
  /** Those that are only looked up in it, as in `calc.add`. */
  members: string[];
  /** `sometimes` is in a function or under a condition. `never` is for types, or where a failure is caught. */
  needed: 'always' | 'sometimes' | 'never';
  /** In Python, `a.b` for `from a import b`, where `b` need not be a module. */
  isGuess?: true;
}

export interface Module {
  imports: Import[];
  /** Null where only running it could tell. */
  exports: string[] | null;
}

const UNREAD: Module = { imports: [], exports: null };
const COMPONENT = /\.(vue|svelte)$/;
const CATCHES = /^(try|with)_statement$/;
const DEFERS = /function|method|^(if|switch|match)_statement$|^(ternary|binary)_expression$/;
const MAKES_NAMES =
  /^def __getattr__|\b(globals|locals|vars)\(\)|\bsys\.modules\b|\bexec\(|\b__path__\b|^__getattr__\b|global_enum/m;

export async function readModule(path: string, text: string): Promise<Module> {
  if (COMPONENT.test(path)) {
    const scripts = text.replace(/(^|<\/script>).*?(<script\b(?:"[^"]*"|[^>])*>|$)/gs, (rest) =>
      rest.replace(/./g, ''),
    );
    return { ...(await readModule('script.ts', scripts)), exports: null };
  }
  const grammar = grammarOf(path);
  if (grammar === null || grammar === 'java') return /\.(java|kt|scala)$/.test(path) ? jvmModule(text) : UNREAD;
  const read = grammar === 'python' ? pythonModule : grammar === 'go' || grammar === 'rust' ? compiled : scriptModule;
  return (await readSyntax(grammar, text, read)) ?? UNREAD;
}

function importAt(node: SyntaxNode, specifier: string, more: Partial<Import> = {}): Import {
  const around = ancestors(node);
  const isForTypes = (one: SyntaxNode): boolean =>
    /^(type_|ambient_)/.test(one.type) || /TYPE_CHECKING|^(False|MYPY)$/.test(fieldText(one, 'condition'));
  const isCaught = around.some((one) => CATCHES.test(one.type) || isForTypes(one));
  const needed = isCaught ? 'never' : around.some(({ type }) => DEFERS.test(type)) ? 'sometimes' : 'always';
  return { specifier, line: lineOf(node), names: [], members: [], needed, ...more };
}

/** What is read from `object`, anywhere in the file. */
function membersOf(object: string, root: SyntaxNode): string[] {
  if (!root.text.includes(`${object}.`)) return [];
  return root
    .descendantsOfType(['member_expression', 'attribute'])
    .flatMap((node) => (fieldText(node, 'object') === object ? (node.lastNamedChild?.text ?? []) : []));
}

/** The compiler judges these, so only the files that they lead to are of interest. */
function compiled(root: SyntaxNode): Module {
  const imports = root.descendantsOfType(['import_spec', 'mod_item']).flatMap((node) => {
    const named = node.childForFieldName(node.type === 'mod_item' ? 'name' : 'path');
    return named && !node.childForFieldName('body') ? importAt(node, stringValue(named), { needed: 'never' }) : [];
  });
  return { imports, exports: null };
}

/** From the text, since only Java has a grammar here. */
function jvmModule(text: string): Module {
  const imports = text.split('\n').flatMap((line, at): Import | [] => {
    const specifier = /^\s*import (?:static )?([\w.]+)/.exec(line)?.[1];
    return specifier ? { specifier, line: at + 1, names: [], members: [], needed: 'never' } : [];
  });
  return { imports, exports: null };
}

function scriptModule(root: SyntaxNode): Module {
  const statements = parts(root).flatMap((node) => scriptStatement(node, root) ?? []);
  const calls = root.descendantsOfType('call_expression').flatMap((node) => scriptCall(node, root) ?? []);
  return { imports: [...statements, ...calls], exports: root.hasError ? null : scriptExports(root) };
}

function scriptStatement(node: SyntaxNode, root: SyntaxNode): Import | undefined {
  const source = (parts(node).find(({ type }) => type === 'import_require_clause') ?? node).childForFieldName('source');
  if (source === null) return undefined;
  const listed = node.descendantsOfType(['import_specifier', 'export_specifier']);
  const values = listed.filter(({ text }) => !/^type(of)?\s/.test(text));
  const names = values.map((one) => nameOf(one));
  if (parts(node).some((one) => one.type === 'import_clause' && parts(one)[0]?.type === 'identifier'))
    names.push('default');
  if (/^export\s+(type\s+)?\*\s*from/.test(node.text)) names.push('*');
  const whole = node.descendantsOfType('namespace_import')[0]?.lastNamedChild?.text;
  const isType = /^\w+\s+type(of)?\s+(?!from\b)/.test(node.text) || (listed.length > 0 && names.length === 0);
  const members = whole === undefined ? [] : membersOf(whole, root);
  return importAt(node, stringValue(source), { names, members, ...(isType && { needed: 'never' }) });
}

function scriptCall(node: SyntaxNode, root: SyntaxNode): Import | undefined {
  if (!/^(require|import)$/.test(fieldText(node, 'function'))) return undefined;
  const [source] = parts(node.childForFieldName('arguments'));
  if (source === undefined || !isString(source) || source.text.includes('${')) return undefined;
  const user = node.parent?.type === 'await_expression' ? node.parent.parent : node.parent;
  const bound = user?.type === 'variable_declarator' ? user.childForFieldName('name') : null;
  const members = bound?.type === 'identifier' ? membersOf(bound.text, root) : keysOf(bound).filter(Boolean);
  if (user?.type === 'member_expression') members.push(fieldText(user, 'property'));
  const isCaught = members.includes('catch') || members.includes('then');
  return importAt(node, stringValue(source), { members, ...(isCaught && { needed: 'never' }) });
}

/** Of an object or its pattern. A key that cannot be read is "". */
function keysOf(object: SyntaxNode | null): string[] {
  return parts(object).map((entry) => {
    const key = entry.childForFieldName('key') ?? entry.childForFieldName('name') ?? entry;
    return key.type.includes('identifier') || isString(key) ? stringValue(key) : '';
  });
}

function scriptExports(root: SyntaxNode): string[] | null {
  const statements = parts(root).filter(({ type }) => type === 'export_statement');
  const common = root
    .descendantsOfType(['identifier', 'property_identifier'])
    .filter(({ text }) => text === 'exports')
    .flatMap((word) => {
      const use = (word.type === 'identifier' ? word : word.parent)?.parent;
      if (use?.type === 'member_expression') return fieldText(use, 'property');
      const value = use?.type === 'assignment_expression' ? use.childForFieldName('right') : null;
      return value?.type === 'object' && use?.parent?.type === 'expression_statement' ? keysOf(value) : '';
    });
  const names = [...statements.flatMap(exportedBy), ...common, ...(common.length > 0 ? ['default'] : [])];
  return names.includes('') ? null : names;
}

function exportedBy(statement: SyntaxNode): string[] {
  if (statement.children.some(({ type }) => type === '=')) return [''];
  if (statement.children.some(({ type }) => type === 'default')) return ['default'];
  const declaration = statement.childForFieldName('declaration');
  if (declaration === null)
    return statement
      .descendantsOfType(['export_specifier', 'namespace_export'])
      .map((one) => stringValue(one.lastChild ?? one));
  const declarators = parts(declaration).filter(({ type }) => type === 'variable_declarator');
  return (declarators.length > 0 ? declarators : [declaration]).flatMap(
    (one) => nameOf(one).match(/[\p{ID_Continue}$]+/gu) ?? '',
  );
}

function pythonModule(root: SyntaxNode): Module {
  const imports = root.descendantsOfType(['import_statement', 'import_from_statement']).flatMap((node) => {
    const from = fieldText(node, 'module_name');
    const listed = node.childrenForFieldName('name').map((one) => ({
      name: nameOf(one) || one.text,
      members: membersOf(fieldText(one, 'alias') || one.text, root),
    }));
    if (from === '') return listed.map(({ name, members }) => importAt(node, name, { members }));
    // Each name may be a module of its own. Whether it has to be is settled by the first of these.
    const modules = listed.map(({ name, members }) =>
      importAt(node, `${from.replace(/\b$/, '.')}${name}`, { members, isGuess: true }),
    );
    return [importAt(node, from, { names: listed.length > 0 ? listed.map(({ name }) => name) : ['*'] }), ...modules];
  });
  const globals = root.descendantsOfType('global_statement').flatMap(namesAtTop);
  return { imports, exports: root.hasError || MAKES_NAMES.test(root.text) ? null : [...namesAtTop(root), ...globals] };
}

/** More than it binds, which errs on the side of passing. */
function namesAtTop(node: SyntaxNode): string[] {
  if (/^(function|class)_definition$/.test(node.type)) return [nameOf(node)];
  return node.type === 'identifier' ? [node.text] : node.namedChildren.flatMap(namesAtTop);
}
