// What `cargo test` and nextest share: the build that comes first, and the files that tests are in.
import { spawnSync } from 'node:child_process';
import { dirname, join, resolve } from 'node:path';
import { valuesOf } from '../../project/shell/arguments.ts';
import { groupBy } from '../../support/collections.ts';
import type { Reporter } from './observing/report.ts';

const COMPILE_ERROR = /^(error\b.*)\n(?:(?!error|warning).+\n)*? *--> ((.+?):\d+:\d+)$/gm;

export interface Workspace {
  /** The compiler's paths are from here. */
  workspace_root: string;
  packages: { name: string; targets: { name: string; kind: string[]; src_path: string }[] }[];
}

/** The one that a command with these arguments works in. */
export function workspaceOf(args: string[]): Workspace {
  const toolchain = args.slice(0, 1).filter((arg) => arg.startsWith('+'));
  const manifest = valuesOf(args, '--manifest-path').map((path) => `--manifest-path=${path}`);
  const asked = [...toolchain, 'metadata', '--no-deps', '--format-version=1', ...manifest];
  const { stdout } = spawnSync('cargo', asked, { encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY });
  return stdout ? (JSON.parse(stdout) as Workspace) : { workspace_root: '.', packages: [] };
}

export class CargoBuild {
  private output = '';
  private isDone = false;

  /** False for a line that comes after the build. */
  takes(line: string): boolean {
    if (this.isDone) return false;
    this.isDone = /^ +Finished /.test(line);
    this.output += `${line}\n`;
    return true;
  }

  reportErrors(root: string, report: Reporter): void {
    const errors = this.isDone ? [] : this.output.matchAll(COMPILE_ERROR);
    for (const [file, own] of groupBy(errors, ([, , , path = '']) => resolve(root, path)))
      report({ type: 'unloaded', file, message: own.map(([, error, place]) => `${place}: ${error}`).join('\n') });
  }
}

/** The file of the innermost module of this test that has one of its own. `root` is the first file of its binary. */
export function fileOf(titles: string[], root: string, isSource: (file: string) => boolean): string {
  const modules = titles.slice(0, -1);
  if (modules.length === 0) return root;
  const path = join(dirname(root), ...modules);
  return [`${path}.rs`, join(path, 'mod.rs')].find(isSource) ?? fileOf(modules, root, isSource);
}
