import { createHmac, hash, timingSafeEqual } from 'node:crypto';

/** Hashed first, so that the time taken gives away neither content nor length. */
export function sameSecret(given: string | null, expected: string): boolean {
  return timingSafeEqual(hash('sha256', given ?? '', 'buffer'), hash('sha256', expected, 'buffer'));
}

export function hmac(key: string | Uint8Array, data: Uint8Array): Buffer {
  return createHmac('sha256', key).update(data).digest();
}
