import { writeChainJson } from '../../chain/files.ts';
import { reworkFile } from '../../chain/layout.ts';
import type { Rework } from '../../chain/run.ts';
import type { Engine } from '../engine.ts';

export function startRework(engine: Engine, rework: Rework): void {
  writeChainJson(engine.folder, reworkFile(rework.cycle), {
    rework_cycle: rework.cycle,
    original_review_path: rework.reviewFile,
    issues_to_address: rework.items,
    focus_areas: rework.note || rework.focus,
    verdict: rework.verdict,
  });
  engine.record({ type: 'rework_started', rework });
}
