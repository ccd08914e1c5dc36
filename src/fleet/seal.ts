import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';

const CIPHER = 'aes-256-gcm';
const TAG_BYTES = 16;
const SIZE_BYTES = 4;
/** Each key seals one text, so the nonce can be fixed. */
const NONCE = Buffer.alloc(12);

/** A maker can read every object in a store, and others may read the remote. So what may hold a secret travels sealed. */
export function seal(value: object, pack: Buffer): { sealed: Buffer; key: string } {
  const text = gzipSync(JSON.stringify(value), { level: 1 });
  const size = Buffer.alloc(SIZE_BYTES);
  size.writeUInt32BE(text.length);
  const key = randomBytes(32);
  const cipher = createCipheriv(CIPHER, key, NONCE);
  const body = [...[size, text, pack].map((part) => cipher.update(part)), cipher.final()];
  return { sealed: Buffer.concat([cipher.getAuthTag(), ...body]), key: key.toString('base64') };
}

export function unseal<Value>(sealed: Buffer, key: string): { value: Value; pack: Buffer } {
  const decipher = createDecipheriv(CIPHER, Buffer.from(key, 'base64'), NONCE);
  decipher.setAuthTag(sealed.subarray(0, TAG_BYTES));
  const bytes = Buffer.concat([decipher.update(sealed.subarray(TAG_BYTES)), decipher.final()]);
  const end = SIZE_BYTES + bytes.readUInt32BE();
  return { value: JSON.parse(String(gunzipSync(bytes.subarray(SIZE_BYTES, end)))), pack: bytes.subarray(end) };
}
