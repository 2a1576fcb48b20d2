import { isDeepStrictEqual } from 'node:util';
import { getAt } from '#lib/base/kube/path.ts';
import { installKind, type Kube, startWebhook } from '../lab/index.ts';

/** How the AWS Load Balancer Controller refuses the change before version 2.12, and since. */
export const WORDINGS = {
  old: 'TargetGroupBinding update may not change these fields: spec.targetGroupARN',
  new: 'TargetGroupBinding update may not change these immutable fields: spec.targetGroupARN',
};

export function arn(group: string): string {
  return `arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/${group}/73e2d6bc24d8a067`;
}

export function binding(group: string): string {
  return `apiVersion: elbv2.k8s.aws/v1beta1
kind: TargetGroupBinding
metadata:
  name: web
spec:
  serviceRef: { name: web, port: 80 }
  targetGroupARN: ${arn(group)} # From Terraform.
`;
}

/** The kind, with a schema that takes anything. */
export async function installBindings(kube: Kube): Promise<void> {
  await installKind(kube, 'elbv2.k8s.aws', 'TargetGroupBinding', { name: 'v1beta1' });
}

/** A real webhook that guards `spec.targetGroupARN` in one namespace. */
export function guardBindings(
  kube: Kube,
  namespace: string,
  wording: string,
): ReturnType<typeof startWebhook> {
  const path = ['spec', 'targetGroupARN'];
  return startWebhook(kube, {
    namespace,
    name: 'vtargetgroupbinding.elbv2.k8s.aws',
    resources: ['targetgroupbindings'],
    review: ({ object, oldObject }) =>
      !oldObject || isDeepStrictEqual(getAt(object, path), getAt(oldObject, path)) ? undefined : wording,
  });
}
