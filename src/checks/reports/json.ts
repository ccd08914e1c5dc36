import { messageOf } from '../../system/errors.ts';
import { type Case, isCase } from './cases.ts';

const MISSHAPEN = 'it is in another format: one of its fields is missing, or of another type';

/** Reads a JSON report, which is known by one list that it must hold. `read` may trust the report's type. */
export function readJson<Report, Result>(
  text: string,
  list: keyof Report & string,
  read: (report: Report) => Result,
): Result {
  let report: Report | null;
  try {
    report = JSON.parse(text);
  } catch (error) {
    throw new Error(`it is truncated or not JSON (${messageOf(error)})`);
  }
  if (!report || !Array.isArray(report[list])) throw new Error(`it is in another format, with no "${list}" list`);
  try {
    return read(report);
  } catch (error) {
    throw error instanceof TypeError || error instanceof RangeError ? new Error(MISSHAPEN) : error;
  }
}

export function checked(cases: Case[]): Case[] {
  if (cases.every(isCase)) return cases;
  throw new Error(MISSHAPEN);
}
