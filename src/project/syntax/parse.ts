import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { Node, Parser } from 'web-tree-sitter';
import { memoized } from '../../support/calls.ts';
import { packageFile } from '../../support/package-files.ts';

export type Grammar = 'typescript' | 'tsx' | 'javascript' | 'python' | 'go' | 'rust' | 'java';
export type SyntaxNode = Node;

/** The build ships these and Bash's. */
export const GRAMMARS: Record<string, Grammar> = {
  '.ts': 'typescript',
  '.mts': 'typescript',
  '.cts': 'typescript',
  '.tsx': 'tsx',
  '.js': 'javascript',
  '.mjs': 'javascript',
  '.cjs': 'javascript',
  '.jsx': 'javascript',
  '.py': 'python',
  '.go': 'go',
  '.rs': 'rust',
  '.java': 'java',
};

/** A longer file is generated or minified, and its tree would fill the parser's memory. */
const MAX_CHARACTERS = 2_000_000;

export function grammarOf(path: string): Grammar | null {
  return GRAMMARS[extname(path).toLowerCase()] ?? null;
}

/** Node has it, and its types do not. */
declare const WebAssembly: { Module: new (code: Uint8Array) => object };

let library: Promise<(grammar: string) => Parser> | undefined;

/** Only the library has to be waited for. A grammar is loaded when the first text of its language is read. */
async function loadLibrary(): Promise<(grammar: string) => Parser> {
  // Optimising a grammar's huge functions takes V8 tens of megabytes, and more time than it saves on a run's few files.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
  const { Language, Parser } = await import('web-tree-sitter');
  await Parser.init({ locateFile: (name: string) => packageFile('dist', 'grammars', name) });
  return memoized((grammar: string) => {
    const code = readFileSync(packageFile('dist', 'grammars', `tree-sitter-${grammar}.wasm`));
    return new Parser().setLanguage(Language.loadSync(new WebAssembly.Module(code)));
  });
}

/**
 * What `read` makes of the text's syntax tree, or null where the text is too long or too deeply nested.
 * The tree is freed afterwards, so `read` must return plain data and keep no node.
 */
type SyntaxReader = <T>(text: string, read: (root: SyntaxNode) => T) => T | null;

export async function loadReader(grammar: Grammar | 'bash'): Promise<SyntaxReader> {
  library ??= loadLibrary();
  const parserOf = await library;
  return (text, read) => {
    const tree = text.length > MAX_CHARACTERS ? null : parserOf(grammar).parse(text);
    if (tree === null) return null;
    try {
      return read(tree.rootNode);
    } catch (error) {
      if (error instanceof RangeError) return null;
      throw error;
    } finally {
      tree.delete();
    }
  };
}

export async function readSyntax<T>(grammar: Grammar, text: string, read: (root: SyntaxNode) => T): Promise<T | null> {
  return (await loadReader(grammar))(text, read);
}

/** As `readSyntax`, in the language of a path. Null too where that has no grammar here. */
export async function readSource<T>(
  path: string,
  text: string,
  read: (root: SyntaxNode, grammar: Grammar) => T,
): Promise<T | null> {
  const grammar = grammarOf(path);
  return grammar && readSyntax(grammar, text, (root) => read(root, grammar));
}
