// Scripted agents. The same cast can play through the real client, or straight through the runner interface.
import type { Fault } from '../../src/protocol/conversation.ts';
import type { Files } from './project.ts';
import type { Response } from './scripted-api.ts';

/** What an agent knows when it is its turn. */
export interface Cue {
  stage: string;
  cycle: number;
  /** How many times this stage has been asked before, in this cycle. */
  turn: number;
  brief: string;
  /** The latest thing that it was told: the brief, a follow-up or a tool's result. */
  message: string;
  /** The ids that the brief asks outcomes for. */
  owed: string[];
  root: string;
}

/** An agent's tools, one call at a time. `meanwhile` happens while the command is running. */
export interface Hands {
  write(path: string, content: Files[string]): Promise<void>;
  run(command: string, meanwhile?: () => void): Promise<void>;
}

/** One response. Its parts happen in this order. `work` and `fault` are only for the runner interface. */
export interface Move extends Response {
  write?: Files;
  run?: string;
  work?: (hands: Hands) => Promise<void>;
  submit?: unknown;
  fault?: Fault;
}

export type Player = (cue: Cue) => Move | Promise<Move>;

/** By stage name. */
export type Cast = Record<string, Player>;

/** Plays these in turn, and the last one from then on. */
export function inTurn(...moves: (Move | Player)[]): Player {
  return (cue) => {
    const move = moves[Math.min(cue.turn, moves.length - 1)] ?? {};
    return typeof move === 'function' ? move(cue) : move;
  };
}

/** Plays one in each cycle, and the last one from then on. */
export function byCycle(...moves: (Move | Player)[]): Player {
  return (cue) => {
    const move = moves[Math.min(cue.cycle, moves.length - 1)] ?? {};
    return typeof move === 'function' ? move(cue) : move;
  };
}

export interface Director {
  cues: Cue[];
  direct(brief: string, message: string): Promise<Move>;
}

/** Reads from a brief whose turn it is, as a model would. */
export function director(cast: Cast, root: string): Director {
  const cues: Cue[] = [];
  return {
    cues,
    async direct(brief, message) {
      const stage = /^Pipeline: (?:.*, )?(.+) \(you\)/m.exec(brief)?.[1] ?? '';
      const cycle = Number(/^## Rework, cycle (\d+)/m.exec(brief)?.[1] ?? 0);
      const owedLines = /^## Give an outcome.*\n((?:- .*\n)+)/m.exec(brief)?.[1] ?? '';
      const added = /^Give an outcome for (.*) too\.$/m.exec(message)?.[1]?.split(', ') ?? [];
      const owed = [...[...owedLines.matchAll(/^- ([A-Z]+\d+)/gm)].map((match) => match[1] ?? ''), ...added];
      const turn = cues.filter((cue) => cue.stage === stage && cue.cycle === cycle).length;
      const cue = { stage, cycle, turn, brief, message, owed, root };
      cues.push(cue);
      const player = cast[stage];
      if (player === undefined) throw new Error(`Nobody plays the stage "${stage}".`);
      return player(cue);
    },
  };
}
