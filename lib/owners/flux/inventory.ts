import type { KubeObject, ObjectRef } from '#lib/base/kube/object.ts';
import { listAt, textAt } from '#lib/base/kube/read.ts';

/** The objects of the last successful apply. An id reads `<namespace>_<name>_<group>_<kind>`. */
export function inventoryOf(owner: KubeObject): ObjectRef[] {
  return listAt(owner, 'status', 'inventory', 'entries').flatMap((entry) => {
    const [namespace, ...rest] = (textAt(entry, 'id') ?? '').split('_');
    const [group = '', kind] = rest.slice(-2);
    // The colons of an RBAC name are written as two underscores.
    const name = rest.slice(0, -2).join('_').replaceAll('__', ':');
    return kind && name ? [{ group, kind, namespace: namespace || null, name }] : [];
  });
}
