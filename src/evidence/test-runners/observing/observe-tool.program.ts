import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isCargoTest, observeCargo } from '../cargo.ts';
import { isGoTest, observeGo } from '../go.ts';
import { removeObservers } from './environment.ts';
import type { Settings } from './report.ts';

/** Stands in for `go` and `cargo`, which have no place for a reporter: it runs the real one and reads its output. */
async function main([settingsFile = '', tool = '', ...args]: string[]): Promise<number> {
  const isTest = tool === 'go' ? isGoTest(args) : isCargoTest(args);
  if (!isTest) return spawnSync(tool, args, { stdio: 'inherit' }).status ?? 1;
  const settings = JSON.parse(readFileSync(settingsFile, 'utf8')) as Settings;
  removeObservers(process.env);
  return tool === 'go' ? observeGo(args, settings) : observeCargo(args, settings);
}

void main(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
