import type { Database } from '#lib/store/db/client.ts';
import type { Connection } from '#lib/store/db/generated/client.ts';

declare global {
  namespace PrismaJson {
    type ConnectionType = 'cluster' | 'watch' | 'forge' | 'alerts';
    type ConnectionState = 'ok' | 'limited' | 'failed' | 'absent';
  }
}

export type ConnectionReport = Omit<Connection, 'since'>;

/** Writes only what has changed, so that `since` holds and a steady state costs no writes. */
export async function reportConnection(db: Database, report: ConnectionReport): Promise<void> {
  const known = await db.connection.findUnique({ where: { id: report.id } });
  if (known?.state === report.state && known.detail === report.detail) return;
  const data = { ...report, since: known?.state === report.state ? known.since : new Date() };
  await db.connection.upsert({ where: { id: report.id }, create: data, update: data });
}
