import { hash } from 'node:crypto';
import { log } from '#lib/base/log/log.ts';
import { sameSecret } from '#lib/clients/forges/signature.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { limitsOf } from './limits.ts';

const MOST_GUESSES = 30;
const UNGUESSABLE_LENGTH = 24;

/**
 * Only different wrong tokens count, so a script with an old one locks nobody out. Behind a proxy everyone
 * shares an address, so a token too long to guess is never locked out either.
 */
export function tryAdminToken(
  runtime: Runtime,
  given: string,
  address: string,
): 'right' | 'wrong' | 'too-many' {
  const { adminToken } = runtime.environment;
  if (adminToken === null) return 'wrong';
  const { guesses } = limitsOf(runtime);
  const tried = guesses.get(address) ?? new Set();
  const isRight = sameSecret(given, adminToken);
  if (isRight && adminToken.length >= UNGUESSABLE_LENGTH) return 'right';
  if (tried.size >= MOST_GUESSES) return 'too-many';
  if (isRight) return 'right';

  guesses.set(address, tried.add(hash('sha256', given)), { noUpdateTTL: true });
  if (tried.size === MOST_GUESSES) log.warn({ address }, 'Too many wrong tokens: this address must wait');
  return 'wrong';
}
