import { fieldText, parts } from '../../../project/syntax/nodes.ts';
import type { Dialect } from './dialect.ts';

export const golang: Dialect = {
  findTests(root) {
    const marks = root.children.some(({ text }) => /^\/\/(go:| \+)build /.test(text)) ? ['go:build'] : [];
    return parts(root)
      .filter((node) => /^(function|method)_declaration$/.test(node.type))
      .filter((node) => /^(Test(?!Main$)|Fuzz|Example)/.test(fieldText(node, 'name')))
      .map((node) => {
        const body = node.childForFieldName('body');
        return { node, body, cases: [], title: fieldText(node, 'name'), suites: [], marks };
      });
  },
  isImport: (statement) => statement.type === 'import_declaration' || statement.type === 'package_clause',
};
