import fs from 'node:fs';
import path from 'node:path';
import type { Finding } from '../core/audit/claims.ts';
import type { Hash } from '../core/events.ts';
import type { Reading } from '../core/metric.ts';
import type { Result } from '../core/results.ts';
import { median } from '../core/verdict/noise.ts';
import { failureText, type Scores, summarise } from '../core/verdict/scores.ts';
import { DamagedRecord } from '../system/errors.ts';
import { lstat, sha256, writeAtomic } from '../system/files.ts';

/** A run's raw evidence (briefs, outputs, results), stored by hash so that events stay small. */
export class Evidence {
  private readonly folder: string;

  constructor(
    runFolder: string,
    private readonly scrub: (text: string) => string = String,
  ) {
    this.folder = path.join(runFolder, 'evidence');
  }

  put(given: string): Hash {
    const text = this.scrub(given);
    const hash = sha256(text);
    const file = path.join(this.folder, hash);
    if (!lstat(file)) writeAtomic(file, text);
    return hash;
  }

  get(hash: Hash): string {
    const file = path.join(this.folder, path.basename(hash));
    const bytes = lstat(file) && fs.readFileSync(file);
    if (bytes && sha256(bytes) === hash) return bytes.toString();
    throw new DamagedRecord(`The evidence in ${file} was altered or removed`);
  }

  putResults(results: Result[], metric?: Reading, proofs?: string[]): Scores {
    return {
      checks: results.map(summarise),
      metric,
      proofs,
      evidence: this.put(JSON.stringify(results)),
      // A fresh value of the metric is something new, even beside the same failures.
      signature: sha256(`${failureText(results)} ${metric && median(metric.samples)}`).slice(0, 16),
    };
  }

  /** Reads the outputs of probes. Those of one round share a piece of evidence, which is parsed once. */
  outputs(): (place: Finding['output']) => string {
    const lists = new Map<Hash, string[]>();
    return (place) => {
      if (!place) return '';
      const [hash, index] = place;
      if (!lists.has(hash)) lists.set(hash, JSON.parse(this.get(hash)));
      return lists.get(hash)?.[index] ?? '';
    };
  }

  results(scores: Scores | undefined): Result[] {
    return scores ? JSON.parse(this.get(scores.evidence)) : [];
  }
}
