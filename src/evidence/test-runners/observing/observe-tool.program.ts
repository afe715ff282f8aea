import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isBunTest, observeBun } from '../bun.ts';
import { isCargoTest, observeCargo } from '../cargo.ts';
import { isGoTest, observeGo } from '../go.ts';
import { isNextestRun, observeNextest } from '../nextest.ts';
import { removeObservers } from './environment.ts';
import type { ObserverSettings } from './report.ts';

const RUNNERS = [
  { tool: 'go', isRun: isGoTest, observe: observeGo },
  { tool: 'cargo', isRun: isCargoTest, observe: observeCargo },
  { tool: 'cargo', isRun: isNextestRun, observe: observeNextest },
  { tool: 'bun', isRun: isBunTest, observe: observeBun },
];

/** Stands in for a tool that has no place for a reporter: it runs the real one and reads its output. */
async function main([settingsFile = '', tool = '', ...args]: string[]): Promise<number> {
  const runner = RUNNERS.find((one) => one.tool === tool && one.isRun(args));
  if (!runner) return spawnSync(tool, args, { stdio: 'inherit' }).status ?? 1;
  const settings = JSON.parse(readFileSync(settingsFile, 'utf8')) as ObserverSettings;
  removeObservers(process.env);
  return runner.observe(args, settings);
}

void main(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
