import { isUtf8 } from 'node:buffer';

/** A plan's text, and the way back to bytes that leaves all but the ticks as they were. */
export function decoded(bytes: Buffer): { text: string; encode(text: string): Buffer } {
  const mark = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : '';
  const inOrder = (some: Buffer): Buffer => (mark === 'feff' ? Buffer.from(some).swap16() : some);
  const encoding = mark === 'fffe' || mark === 'feff' ? 'utf16le' : isUtf8(bytes) ? 'utf8' : 'latin1';
  return { text: inOrder(bytes).toString(encoding), encode: (text) => inOrder(Buffer.from(text, encoding)) };
}
