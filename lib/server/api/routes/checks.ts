import { Problem } from '#lib/base/errors/problem.ts';
import { ownerKey } from '#lib/owners/id.ts';
import { loadVisibleOwner } from '#lib/server/auth/visible.ts';
import { openFix } from '#lib/workflows/checks/server/fix.ts';
import { checkAgain } from '#lib/workflows/checks/server/run.ts';
import { resultKey } from '#lib/workflows/checks/server/types.ts';
import { checksIn, loadVisibleCheck } from '#lib/workflows/checks/server/visible.ts';
import { ageCursorSchema, pageOf, readCursor } from '../paging.ts';
import { presentCheck, presentCheckDetail } from '../present/check.ts';
import { type Route, route } from '../route.ts';
import {
  checkDetailSchema,
  checkQuerySchema,
  checkSchema,
  fixRequestSchema,
  fixSchema,
} from '../schemas/check.ts';
import { listSchema } from '../schemas/list.ts';

export const checkRoutes: Route[] = [
  route(
    {
      method: 'get',
      path: '/checks',
      summary: 'List pull request checks, newest first',
      role: 'viewer',
      query: checkQuerySchema,
      response: listSchema(checkSchema),
    },
    async ({ runtime: { db }, principal, query: { state, limit, cursor } }) => {
      const view = await checksIn(db, principal.scope);
      const where = { state, AND: view.where };
      const after = readCursor(ageCursorSchema, cursor);
      const older = after && {
        OR: [{ createdAt: { lt: after[0] } }, { createdAt: after[0], id: { lt: after[1] } }],
      };
      const [rows, total] = await Promise.all([
        db.check.findMany({
          where: { ...where, ...older },
          orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
          take: limit + 1,
        }),
        db.check.count({ where }),
      ]);
      return pageOf(
        { rows, total, limit },
        (row) => [row.createdAt, row.id],
        (row) => presentCheck(view.narrow(row)),
      );
    },
  ),
  route(
    {
      method: 'get',
      path: '/checks/{id}',
      summary: 'Read a check with its results',
      role: 'viewer',
      response: checkDetailSchema,
    },
    async ({ runtime, principal, id }) =>
      presentCheckDetail(runtime, await loadVisibleCheck(runtime.db, principal.scope, id)),
  ),
  route(
    {
      method: 'post',
      path: '/checks/{id}/run',
      summary: 'Check a pull request again',
      role: 'operator',
      response: checkDetailSchema,
    },
    async ({ runtime, principal, id }) => {
      const check = await loadVisibleCheck(runtime.db, principal.scope, id);
      await checkAgain(runtime, principal.actor, check);
      return presentCheckDetail(runtime, { ...check, state: 'checking' });
    },
  ),
  route(
    {
      method: 'post',
      path: '/checks/{id}/incidents',
      summary: "Make an incident of a result, whose remedies go to the pull request's branch",
      role: 'operator',
      body: fixRequestSchema,
      response: fixSchema,
    },
    async ({ runtime, principal, id, body }) => {
      const { report } = await loadVisibleCheck(runtime.db, principal.scope, id);
      const result = report.results.find((one) => resultKey(one) === body.key);
      if (!result?.owner)
        throw new Problem('not-found', 'The check no longer has that result. See what it says now.');
      const owner = await loadVisibleOwner(runtime.db, principal, ownerKey(result.owner));
      return { incidentId: await openFix(runtime, principal.actor, id, owner, result) };
    },
  ),
];
