// Every parser of Pawl's own. The fuzz tests and bench/limits-growth.js both work through this table.
//
// samples            Valid texts. With `passes`, the first is a green report.
// read(text, dir)    Parses a text. `dir` is a scratch folder.
// holds(result, …)   Asserts what must be true of every result.
// passes(result)     Whether a report reads as a pass.
import { AGENTS } from './parsers/agents.ts';
import { LOOPS } from './parsers/loops.ts';
import { MEASURES } from './parsers/measures.ts';
import { RECORDS } from './parsers/records.ts';
import { REPORTS } from './parsers/reports.ts';

export const PARSERS = { ...REPORTS, ...MEASURES, ...AGENTS, ...LOOPS, ...RECORDS };
