import { expect, test } from 'vitest';
import { type ObjectRef, refOf } from '#lib/base/kube/object.ts';
import { application, createFixture } from '#lib/owners/workspaces/fixture.ts';
import { confined, watched } from './confine.ts';

const secret = (name, value) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace: 'shop' },
  data: { key: btoa(value) },
});

test('a changed definition reads the Secrets that its owner reads today and those in the change, and no other', async () => {
  const fixture = await createFixture();
  const [own, other, added] = [secret('own', 'a'), secret('other', 'b'), secret('added', 'c')];
  fixture.objects.push(own, other);
  const owner = fixture.liveOwner(application({}));
  const read = new Map<string, ObjectRef>();
  await watched(owner, read).home.get(refOf(own));

  const { home } = confined(owner, [{ ...added, data: {}, stringData: { key: 'c' } }], read);
  expect(await home.get(refOf(own))).toEqual(own);
  expect(await home.get(refOf(added))).toMatchObject(added);
  await expect(home.get(refOf(other))).rejects.toThrow('Secret shop/other, which it does not read today');
});
