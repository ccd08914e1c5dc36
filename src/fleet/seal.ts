import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';

const CIPHER = 'aes-256-gcm';
const TAG_BYTES = 16;
/** Each key seals one text, so the nonce can be fixed. */
const NONCE = Buffer.alloc(12);

/** A maker can read every object in a store, and others may read the remote. So what is no snapshot travels sealed. */
export function seal(value: object): { sealed: Buffer; key: string } {
  const key = randomBytes(32);
  const cipher = createCipheriv(CIPHER, key, NONCE);
  const body = [cipher.update(gzipSync(JSON.stringify(value), { level: 1 })), cipher.final()];
  return { sealed: Buffer.concat([cipher.getAuthTag(), ...body]), key: key.toString('base64') };
}

export function unseal<Value>(sealed: Buffer, key: string): Value {
  const decipher = createDecipheriv(CIPHER, Buffer.from(key, 'base64'), NONCE);
  decipher.setAuthTag(sealed.subarray(0, TAG_BYTES));
  const packed = Buffer.concat([decipher.update(sealed.subarray(TAG_BYTES)), decipher.final()]);
  return JSON.parse(gunzipSync(packed).toString());
}
