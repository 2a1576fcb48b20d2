import type { ConnectionBody } from '#lib/server/api/schemas/connection.ts';
import { useList, type ListResult } from './use-api.ts';

export function useConnections(): ListResult<ConnectionBody> {
  return useList('/connections', { limit: '1000' });
}
