import type fs from 'node:fs';

const FIELDS = 4;

/** `Stamps` as text. Printing and parsing each file's numbers would cost as much as looking at the file. */
export interface PackedStamps {
  files: string;
  numbers: string;
}

/** How each file of a folder looked. No edit leaves a file's change time as it was. */
export class Stamps {
  private readonly files: string[] = [];
  private readonly numbers: number[] = [];

  /** A file that changed after `settled` could change again unseen, so its stamp matches nothing. */
  constructor(private readonly settled: number) {}

  add(file: string, { size, ino, mtimeMs, ctimeMs }: fs.Stats): void {
    this.files.push(file);
    this.numbers.push(size, ino, mtimeMs, ctimeMs <= this.settled ? ctimeMs : Number.NaN);
  }

  pack(): PackedStamps {
    return {
      files: this.files.join('\0'),
      numbers: Buffer.from(Float64Array.from(this.numbers).buffer).toString('base64'),
    };
  }
}

/** Earlier stamps, from which each file is struck as it is met again. */
export class OldStamps {
  private readonly places = new Map<string, number>();
  private readonly numbers: Float64Array;

  constructor({ files, numbers }: PackedStamps = { files: '', numbers: '' }) {
    if (files) for (const file of files.split('\0')) this.places.set(file, this.places.size * FIELDS);
    this.numbers = new Float64Array(this.places.size * FIELDS);
    Buffer.from(this.numbers.buffer).write(numbers, 'base64');
  }

  /** Whether the file looks as it did. */
  strike(file: string, { size, ino, mtimeMs, ctimeMs }: fs.Stats): boolean {
    const at = this.places.get(file);
    if (at === undefined) return false;
    this.places.delete(file);
    const old = this.numbers;
    return old[at] === size && old[at + 1] === ino && old[at + 2] === mtimeMs && old[at + 3] === ctimeMs;
  }

  /** The files that were not met. */
  rest(): Iterable<string> {
    return this.places.keys();
  }
}
