import { extname } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { Node, Parser } from 'web-tree-sitter';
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

type Library = typeof import('web-tree-sitter');

let library: Promise<Library> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadLibrary(): Promise<Library> {
  // Optimising a grammar's huge functions takes V8 tens of megabytes, and more time than it saves on a run's few files.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
  const loaded = await import('web-tree-sitter');
  await loaded.Parser.init({ locateFile: (name: string) => packageFile('dist', 'grammars', name) });
  return loaded;
}

async function loadParser(grammar: string): Promise<Parser> {
  library ??= loadLibrary();
  const { Language, Parser } = await library;
  const file = packageFile('dist', 'grammars', `tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(file));
}

/**
 * What `read` makes of the text's syntax tree, or null where the text is too long or too deeply nested.
 * The tree is freed afterwards, so `read` must return plain data and keep no node.
 */
type SyntaxReader = <T>(text: string, read: (root: SyntaxNode) => T) => T | null;

export async function loadReader(grammar: Grammar | 'bash'): Promise<SyntaxReader> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  return (text, read) => {
    const tree = text.length > MAX_CHARACTERS ? null : parser.parse(text);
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
