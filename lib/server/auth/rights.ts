import type { Settings } from '#lib/base/config/settings.ts';
import { hasRole, type Rights, type Role, ROLES } from '#lib/workflows/access/principal.ts';

type Policy = Pick<Settings, 'auth' | 'teams'>;

export function everything({ teams }: Policy, role: Role): Rights {
  return { role, teams: teams.map(({ name }) => name), scope: 'all' };
}

/** Null for someone who may not use Thaw. Until teams are set, a role holds everywhere. */
export function rightsOfGroups(policy: Policy, groups: string[]): Rights | null {
  const isMember = (named: string[]): boolean => named.some((group) => groups.includes(group));
  const role = ROLES.findLast((one) => isMember(policy.auth.roles[one])) ?? policy.auth.defaultRole;
  if (!role) return null;
  if (role === 'admin' || policy.teams.length === 0) return everything(policy, role);
  return within(
    policy.teams.filter((team) => isMember(team.groups)),
    role,
  );
}

/** What a token was given, as far as its maker still has it. */
export function rightsOfToken(policy: Policy, maker: Rights, token: Pick<Rights, 'role' | 'teams'>): Rights {
  const role = hasRole(maker, token.role) ? token.role : maker.role;
  if (token.teams.length === 0) return { ...maker, role };
  return within(
    policy.teams.filter(({ name }) => token.teams.includes(name) && maker.teams.includes(name)),
    role,
  );
}

function within(teams: Policy['teams'], role: Role): Rights {
  return { role, teams: teams.map(({ name }) => name), scope: teams.flatMap(({ scope }) => scope) };
}
