import type { KyInstance } from 'ky';
import { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';
import { mayWriteSchema, userSchema } from '../github/schema.ts';
import { when } from '../refusal.ts';

const teamsSchema = z.array(
  z.object({ name: z.string(), units_map: z.record(z.string(), z.string()).nullish() }),
);

/** Gitea tells another account's rights only to the repository's admins. */
export async function mayWrite(api: KyInstance, root: string, user: string): Promise<boolean> {
  const told = await api
    .get(`${root}/collaborators/${encodeURIComponent(user)}/permission`)
    .json()
    .catch(when('forbidden', null));
  if (told) return mayWriteSchema.parse(told);

  // Assignees are those who may write, and the members of the repository's teams, even of one that only reads.
  const assignees = z.array(userSchema).parse(await api.get(`${root}/assignees`).json());
  if (!assignees.some(({ login }) => login.toLowerCase() === user.toLowerCase())) return false;
  // A person's repository has no teams, and answers 405.
  const teams = teamsSchema.parse(await api.get(`${root}/teams`).json().catch(when('invalid', [])));
  const readers = teams.find(
    (team) => !mayWriteSchema.parse({ permission: team.units_map?.['repo.code'] ?? '' }),
  );
  if (!readers) return true;
  throw new Problem(
    'forbidden',
    `Gitea does not tell Thaw whether ${user} may write, or only reads as one of the team ${readers.name}. Make Thaw's account an admin of the repository.`,
  );
}
