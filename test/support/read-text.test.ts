import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readText } from '../../src/support/read-text.ts';
import { type Files, folderWith } from './project.ts';

const options = { what: 'config', limitBytes: 1024 };
const read = (content: Files[string]) => readText(join(folderWith({ file: content }), 'file'), options);
const TEXT = 'é 🙂 \ufffd\nb\n';

it.each<[string, Files[string]]>([
  ['UTF-8', TEXT],
  ['UTF-8 with a BOM', `\ufeff${TEXT}`],
  ['UTF-16LE', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['CR', TEXT.replaceAll('\n', '\r')],
])('reads %s', (_, content) => {
  expect(read(content)).toBe(TEXT);
});

it('takes a file at the limit, and none beyond it', () => {
  expect(read('a'.repeat(1024))).toHaveLength(1024);
  expect(() => read('a'.repeat(1025))).toThrow('the config is larger than the limit of 1 KB');
});

it('does not guess at another encoding', () => {
  expect(() => read(Buffer.from('a\ncafé', 'latin1'))).toThrow('a character in another encoding on line 2');
  expect(() => read(Buffer.from('a', 'utf16le'))).toThrow('a NUL byte on line 1');
});

it('says why a file cannot be read', () => {
  const folder = folderWith({});
  expect(() => readText(folder, options)).toThrow('cannot read the config: it is a folder');
  expect(() => readText(join(folder, 'gone'), options)).toThrow('there is no such file');
});
