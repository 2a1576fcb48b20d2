import type { Database } from '#lib/store/db/client.ts';
import type { Prisma } from '#lib/store/db/generated/client.ts';
import { ownersIn } from './queries.ts';
import type { Scope } from './scope.ts';

/** Anyone can report a pipeline with any repository, so only the other owners say whose a repository is. */
export const WATCHED: Prisma.OwnerWhereInput = { goneAt: null, tool: { not: 'pipeline' } };

/** A check is its owners'. With none, it could be about anything in its repository, so it takes all of that. */
export async function checksIn(scope: Scope, db: Database): Promise<Prisma.CheckWhereInput> {
  const seen = await db.owner.findMany({ where: ownersIn(scope), select: { id: true } });
  const ids = new Set(seen.map(({ id }) => id));
  const watched = await db.owner.findMany({ where: WATCHED, select: { id: true, repositories: true } });
  const repositoriesOf = (isSeen: boolean): string[] => [
    ...new Set(
      watched.filter(({ id }) => ids.has(id) === isSeen).flatMap(({ repositories }) => repositories),
    ),
  ];
  return {
    OR: [
      { ownerIds: { hasSome: [...ids] } },
      {
        ownerIds: { isEmpty: true },
        repositories: { hasSome: repositoriesOf(true) },
        NOT: { repositories: { hasSome: repositoriesOf(false) } },
      },
    ],
  };
}
