// How each language spells what a mutant needs. What is made of it is the same for all, and is in `make.ts`.
import { fieldText, parts } from '../../project/syntax/nodes.ts';
import type { Grammar, SyntaxNode } from '../../project/syntax/parse.ts';

/** What a node becomes. `shown` is the same edit, less what only keeps the compiler content. */
export interface Rewrite {
  node: SyntaxNode;
  text: string;
  shown?: string;
}

export interface Language {
  /** Each of these is the types of node that are that thing. */
  functions: RegExp;
  calls: RegExp;
  statements: RegExp;
  /** Types, imports, assertions and the making of errors. */
  inert: RegExp;
  truth: (value: boolean) => string;
  /** An expression with this value. It may keep the old one, so that no variable is left unused. */
  force?: (code: string, value: boolean) => string;
  drop: (code: string) => string;
  /** Where the node is or holds a function's result: the same with nothing in it. */
  emptied: (node: SyntaxNode, owner: SyntaxNode | undefined) => Rewrite | undefined;
  /** Added to the end of a file, it fails whatever loads that file. */
  trap: string;
}

const NOTHING = /^(undefined|null|void 0|None|nil|NotImplemented|0|0\.0|""|''|\[\]|\{\}|\(\)|Ok\(\(\)\)|this|self)$/;
const OPPOSITES: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };

function replaced(node: SyntaxNode | null | undefined, text: string | undefined, cast = ''): Rewrite | undefined {
  if (!node || text === undefined || NOTHING.test(node.text)) return undefined;
  if (Object.hasOwn(OPPOSITES, node.text)) return { node, text: OPPOSITES[node.text] ?? text };
  return { node, text: text + cast, shown: text };
}

function javascript(isTyped: boolean): Language {
  return {
    functions: /^(function_(declaration|expression)|arrow_function|method_definition|generator_function.*)$/,
    calls: /^(call|new)_expression$/,
    statements: /^expression_statement$/,
    inert:
      /^(throw_statement|import_statement|decorator|type_.*|(interface|enum|ambient)_declaration|formal_parameters)$/,
    truth: String,
    // A plain `false` would make the compiler forget what the condition tells it of types.
    ...(isTyped && {
      force: (code, value) => (value ? `(!0 as boolean || (${code}))` : `(!1 as boolean && (${code}))`),
    }),
    drop: () => '{}',
    emptied(node, owner) {
      const isBody = owner?.childForFieldName('body')?.id === node.id && node.type !== 'statement_block';
      // A callback's value is often thrown away.
      const isResult = isBody && owner.parent?.type !== 'arguments';
      const value = node.type === 'return_statement' ? parts(node)[0] : isResult ? node : undefined;
      return replaced(value, 'undefined', isTyped ? ' as never' : '');
    },
    trap: "\n;throw new Error('This file was loaded.');\n",
  };
}

const python: Language = {
  functions: /^(function_definition|lambda)$/,
  calls: /^call$/,
  statements: /^expression_statement$/,
  inert: /^((raise|assert|import|import_from|type_alias)_statement|decorator|type|parameters)$/,
  truth: (value) => (value ? 'True' : 'False'),
  drop: () => 'pass',
  emptied: (node) => (node.type === 'return_statement' ? replaced(parts(node)[0], 'None') : undefined),
  trap: '\nraise RuntimeError("This file was loaded.")\n',
};

/** The compilers of Go and Rust object to a variable that is no longer used. */
const KEEPING_OLD_CODE: Pick<Language, 'truth' | 'force' | 'drop'> = {
  truth: String,
  force: (code, value) => (value ? `(true || ${code})` : `(false && (${code}))`),
  drop: (code) => `if false { ${code} }`,
};

// Never an empty text, here or in Rust: as part of a path, that would name the folder above.
const GO_VALUES: [RegExp, string][] = [
  [/^bool$/, 'false'],
  [/^string$/, '"mutant"'],
  [/^(u?int\d*|float\d+|byte|rune)$/, '0'],
  [/^(\*|\[\]|map\[|func\b|error$|any$|interface\b)/, 'nil'],
];

const go: Language = {
  functions: /^((function|method)_declaration|func_literal)$/,
  calls: /^call_expression$/,
  statements: /^(expression|assignment|inc|dec)_statement$/,
  inert: /^((import|type|const)_declaration|defer_statement)$/,
  ...KEEPING_OLD_CODE,
  emptied(node, owner) {
    const values = node.type === 'return_statement' ? parts(parts(node)[0]) : [];
    const result = owner?.childForFieldName('result');
    const types =
      result?.type === 'parameter_list' ? parts(result).map((one) => fieldText(one, 'type')) : [result?.text];
    const at = values.findIndex(({ text }) => !NOTHING.test(text));
    const type = values.length === types.length ? types[at] : undefined;
    // What goes with an error is not looked at.
    const isBesideError =
      types.length > 1 && types.at(-1) === 'error' && !/^(nil|err)$/.test(values.at(-1)?.text ?? '');
    if (type === undefined || (isBesideError && at < values.length - 1)) return undefined;
    const empty = replaced(values[at], GO_VALUES.find(([form]) => form.test(type))?.[1] ?? `*new(${type})`);
    const shown = `return ${values.map(({ text }, index) => (index === at ? empty?.text : text)).join(', ')}`;
    return { node, text: `if false { ${node.text} }; ${shown}`, shown };
  },
  trap: '\nThis file was compiled.\n',
};

const RUST_VALUES: [RegExp, string][] = [
  [/^bool$/, 'false'],
  [/^String$/, 'String::from("mutant")'],
  [/^&('\w+ )?str$/, '"mutant"'],
  [/^[iu](\d+|size)$/, '0'],
  [/^f(32|64)$/, '0.0'],
  [/^Option</, 'None'],
  [/^(Vec|VecDeque|(Hash|BTree)(Map|Set))</, 'Default::default()'],
  [/^(\w+::)*Result<\(\)[,>]|^(std::)?fmt::Result$/, 'Ok(())'],
];

const rust: Language = {
  functions: /^(function_item|closure_expression)$/,
  calls: /^(call_expression|macro_invocation)$/,
  statements: /^expression_statement$/,
  inert: /^(use_declaration|(attribute|type|enum|struct)_item|macro_definition|type_arguments|array_type)$/,
  ...KEEPING_OLD_CODE,
  emptied(node, owner) {
    const isLast = parts(owner?.childForFieldName('body')).at(-1)?.id === node.id && !node.type.endsWith('_statement');
    const value = node.type === 'return_expression' ? parts(node)[0] : isLast ? node : undefined;
    const type = owner ? fieldText(owner, 'return_type') : '';
    const empty = replaced(value, RUST_VALUES.find(([form]) => form.test(type))?.[1]);
    if (empty === undefined) return undefined;
    return { ...empty, text: `(if false { ${empty.node.text} } else { ${empty.text} })`, shown: empty.text };
  },
  trap: '\ncompile_error!("This file was compiled.");\n',
};

export const LANGUAGES: Partial<Record<Grammar, Language>> = {
  javascript: javascript(false),
  typescript: javascript(true),
  tsx: javascript(true),
  python,
  go,
  rust,
};
