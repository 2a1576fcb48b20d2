import type { Actor } from '#lib/store/audit/act.ts';
import type { Scope } from '#lib/store/scope/scope.ts';

export const ROLES = ['viewer', 'operator', 'admin'] as const;

export type Role = (typeof ROLES)[number];

export interface Rights {
  role: Role;
  /** The teams whose scope it sees. Every team, when the scope is `all`. */
  teams: string[];
  scope: Scope;
}

/** Whoever makes a request. */
export interface Principal extends Rights {
  actor: Actor;
  /** Null where no provider vouches for it: the admin token, or no sign-in at all. */
  userId: string | null;
  via: 'loopback' | 'admin-token' | 'api-token' | 'session';
}

export function hasRole({ role }: Pick<Rights, 'role'>, needed: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}
