import { type Json, parseObject } from './json.ts';

// Each matches a whole string first, so that nothing inside one is touched. What is never closed runs to the end, or
// the search would start over at each quote.
const COMMENT = /("(?:[^"\\]|\\.)*"?)|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const LAST_COMMA = /("(?:[^"\\]|\\.)*"?)|,(?=\s*[}\]])/g;

/** Settings in JSON that may have comments and trailing commas. */
export function parseJsonc(text: string): Json | undefined {
  return parseObject(text.replace(COMMENT, '$1').replace(LAST_COMMA, '$1').trim());
}
