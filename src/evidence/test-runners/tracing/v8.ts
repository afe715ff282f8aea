// Tells which points each test ran, in any Node runner, from V8's own counts. No code is rewritten.
import { type Debugger, type Profiler, Session } from 'node:inspector';
import { join } from 'node:path';
import { orUndefined } from '../../../support/errors.ts';
import type { Watch } from '../../coverage/reach.ts';
import type { ObserverSettings } from '../observing/report.ts';
import { Children } from './children.ts';
import { asOnDisk, compiledFrom, type Offsets, pointsRun, Scripts } from './scripts.ts';
import { LOADING, openTrace, type Place, type TraceEntry } from './traces.ts';

// Vitest may load this file anew for each test file of a process.
const TRACER = Symbol.for('neuralrelay.tracer');

/** This thread's tracer, started on first use. Undefined where nothing is watched, or nothing can be. */
export function tracerFor(settings: ObserverSettings): Tracer | undefined {
  const { watch } = settings;
  if (!(TRACER in process)) {
    const isFree = mayTrace(settings) && watch !== undefined;
    Object.defineProperty(process, TRACER, {
      value: isFree ? orUndefined(() => new Tracer(settings, watch)) : undefined,
    });
  }
  return Reflect.get(process, TRACER) as Tracer | undefined;
}

/** Reading V8's counts resets them, which would spoil coverage that the project takes from them too. */
export function mayTrace(settings: ObserverSettings, projectUsesV8 = Boolean(process.env.NODE_V8_COVERAGE)): boolean {
  if (projectUsesV8) openTrace(settings)({ takesCoverage: true });
  return settings.watch !== undefined && (!projectUsesV8 || settings.watch.comesFirst === true);
}

function keyOf({ file, titles }: Place): string {
  return [file, ...titles].join('\n');
}

export class Tracer {
  private readonly written: Set<string>;
  private readonly write: (entry: TraceEntry) => void;
  private readonly scripts: Scripts;
  private readonly children: Children;
  private session = new Session();
  /** The scripts that may hold points, by their ids. */
  private readonly loaded = new Map<string, () => Offsets>();
  private places = [LOADING];

  constructor(settings: ObserverSettings, watch: Watch) {
    this.write = openTrace(settings);
    this.written = new Set(Object.keys(watch.written).map((path) => join(settings.root, path)));
    this.scripts = new Scripts(settings.root, watch);
    this.children = new Children(join(settings.folder, 'coverage'));
    this.start();
    // What was loaded before now has run its first lines unseen.
    const early = [...this.loaded.values()].map((offsets) => offsets());
    const held = early.flatMap((offsets) => (offsets === 'blind' ? [] : [...offsets.keys()]));
    this.write({ ...LOADING, ran: held.filter((index) => !watch.points[index]?.inFunction) });
  }

  /** Gives what runs from now on to these places; with none, to loading. */
  enter(...named: Place[]): void {
    // Each reading of V8's counts takes milliseconds, so only the tests of files that the change wrote are told apart.
    const pooled = named.map((place) =>
      place.file && this.written.has(place.file) ? place : { ...place, titles: [] },
    );
    const next = [...new Map(pooled.map((place) => [keyOf(place), place])).values()];
    if (next.length > 0 && next.map(keyOf).join() === this.places.map(keyOf).join()) return;
    this.flush();
    this.places = next.length > 0 ? next : [LOADING];
  }

  /** Writes down what has run so far. */
  flush(): void {
    const seen = orUndefined(() => this.take()) ?? { ran: [], isPartial: true };
    for (const place of this.places) this.write({ ...place, ...seen });
  }

  /** Counts keep their scripts in memory. For a runner that loads every module anew for each test file. */
  forgetScripts(): void {
    this.session.disconnect();
    this.session = new Session();
    this.start();
    this.loaded.clear();
  }

  private start(): void {
    this.session.connect();
    this.session.on('Debugger.scriptParsed', ({ params }) => this.note(params));
    // Only the debugger has a script's text as it was run.
    this.ask('Debugger.enable');
    this.ask('Debugger.setSkipAllPauses', { skip: true });
    this.ask('Profiler.enable');
    this.ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  }

  private note({ url, scriptId, sourceMapURL }: Debugger.ScriptParsedEventDataType): void {
    const file = orUndefined(() => this.scripts.fileOf(url, sourceMapURL));
    if (file === undefined) return;
    const locate = (): Offsets => {
      const { scriptSource } = this.ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId });
      return this.scripts.offsetsIn(file, compiledFrom(file, scriptSource, sourceMapURL));
    };
    let offsets: Offsets | undefined;
    this.loaded.set(scriptId, () => {
      offsets ??= orUndefined(locate) ?? 'blind';
      return offsets;
    });
  }

  private take(): { ran: number[]; isPartial: boolean } {
    const { dumps, isWhole } = this.children.take();
    const own =
      this.loaded.size > 0
        ? this.ask<{ result: Profiler.ScriptCoverage[] }>('Profiler.takePreciseCoverage').result
        : [];
    const found = own.map((script) => ({ script, offsets: this.loaded.get(script.scriptId)?.() }));
    for (const { result, 'source-map-cache': maps } of dumps) {
      for (const script of result) {
        const { lineLengths, data: map } = maps?.[script.url] ?? {};
        const file = this.scripts.fileOf(script.url, map ? '.map' : '');
        if (file)
          found.push({
            script,
            offsets: this.scripts.offsetsIn(file, lineLengths && map ? { lineLengths, map } : asOnDisk(file)),
          });
      }
    }
    const ran = found.flatMap(({ script, offsets }) => (offsets instanceof Map ? pointsRun(offsets, script) : []));
    const isBlind = found.some(({ offsets }) => offsets === 'blind') && this.places[0] !== LOADING;
    return { ran: [...new Set(ran)], isPartial: isBlind || !isWhole };
  }

  /** A session with its own thread answers at once. */
  private ask<Answer>(method: string, parameters: object = {}): Answer {
    let answer: object | undefined;
    this.session.post(method, parameters, (_error, given) => {
      answer = given;
    });
    return answer as Answer;
  }
}
