import { IMMUTABLE_FIELD } from '#lib/base/kube/field.ts';
import { FOR_NOW, NOTHING_TO_REPLACE, TO_THIS_USER, TOGETHER, VERSION_STEP } from './excuses.ts';
import { anyOf } from './patterns.ts';
import { UNKNOWN_CAUSE } from './types.ts';

interface LookAlike {
  cause: string;
  hint: string;
  wording: RegExp;
  /** Set for words so common that they count only in the reason of a refusal. */
  onlyInRefusal?: true;
}

const raw = String.raw;

export const POLICY_DENIAL = 'policy-denial';
export const WEBHOOK_DENIAL = 'webhook-denial';
export const SCHEMA_VALIDATION = 'schema-validation';

/** Only an update meets these, as it does an immutable field, but waiting or another commit gets past them. */
export const PASSING_BANS: ReadonlySet<string> = new Set([
  'temporary-webhook-lock',
  'changes-must-be-separate',
  'unsupported-version-change',
  'rbac-forbidden',
]);

/** The first that matches wins. */
const LOOK_ALIKES: readonly LookAlike[] = [
  {
    cause: 'sync-hangs',
    hint: 'The sync waits for an object that does not become healthy, or does not go. Mend that object, or end the sync with argocd app terminate-op.',
    wording: anyOf('The sync does not end: it is still waiting for'),
  },
  {
    cause: 'webhook-unreachable',
    hint: 'An admission webhook could not be asked. Check its pods, Service, certificate and sideEffects.',
    wording: anyOf(
      'failed calling (?:admission )?webhook',
      'conversion webhook for .{1,200} failed',
      'does not support dry run',
    ),
  },
  {
    cause: 'ssa-field-manager-conflict',
    hint: 'Another field manager owns the field. Drop it from one side, or apply with forced conflicts.',
    wording: anyOf(
      raw`Apply failed with \d+ conflict`,
      raw`conflicts? with \\*"[^"]{1,200}" (?:using|with subresource)`,
    ),
  },
  {
    cause: 'optimistic-lock-conflict',
    hint: 'The object changed between the read and the write. Retry; if it persists, find the other writer.',
    wording: anyOf(
      'the object has been modified',
      'Operation cannot be fulfilled on',
      'resourceVersion: .{0,60}must be specified for an update',
    ),
  },
  {
    cause: 'annotation-too-long',
    hint: 'The last-applied annotation exceeds 256 KiB. Use server-side apply for this object.',
    wording: anyOf('annotations: Too long'),
  },
  {
    cause: 'object-too-large',
    hint: 'The object exceeds what the API server stores. Split it, or move its data elsewhere.',
    wording: anyOf('request (?:entity|is) too large', 'Too long: .{0,40}1048576'),
  },
  {
    cause: 'quota-exceeded',
    hint: 'A ResourceQuota or LimitRange refuses the request. Ask for less, or raise the limit.',
    wording: anyOf('(?:exceeded|failed) quota', raw`(?:max|min)imum \S+ usage per`),
  },
  {
    cause: 'missing-crd-or-api',
    hint: 'The cluster does not serve this kind or version. Install the CRD first, or update the apiVersion.',
    wording: anyOf(
      'no matches for kind',
      'could not find the requested resource',
      'resource mapping not found',
      "doesn't have a resource type",
      'Make sure the .{1,100} CRD is installed',
    ),
  },
  {
    cause: 'namespace-unavailable',
    hint: 'The namespace is missing or being deleted. Create it, or wait until it is gone and sync again.',
    wording: anyOf(raw`namespaces? \\*"[^"]{1,70}" not found`, 'because it is being terminated'),
  },
  {
    cause: 'ownership-conflict',
    hint: 'The object exists already, under another owner or none. Adopt it, or use another name.',
    wording: anyOf(
      'invalid ownership metadata',
      'resource that already exists',
      raw`\w \\*"[^"]{1,260}" already exists`,
      'already associated with a different',
    ),
  },
  {
    cause: 'patch-creation-failed',
    hint: 'The tool could not compute a patch. Look for duplicate list keys, or upgrade the tool.',
    wording: anyOf(
      'failed to create (?:three way merge )?patch:',
      'unable to find api field in struct',
      'The order in patch list',
      'does not contain declared merge key',
    ),
  },
  {
    cause: 'selector-template-mismatch',
    hint: "The selector does not match the pod template's labels. Give the template every label of the selector.",
    wording: anyOf('selector.? does not match template'),
  },
  {
    cause: 'stored-version-removed',
    hint: 'The CRD drops a version that objects may still be stored in. Migrate them first; never delete the CRD.',
    wording: anyOf(raw`status\.storedVersions`),
  },
  {
    cause: 'address-unavailable',
    hint: 'The port or IP address is taken or out of range. Choose another, or let the cluster choose.',
    wording: anyOf(
      'provided (?:port|IP) .{0,50}(?:already allocated|not in the valid range)',
      'failed to allocate IP',
    ),
  },
  {
    cause: POLICY_DENIAL,
    hint: "An admission policy refuses the object. Meet the policy's rule, or ask for an exception.",
    wording: anyOf(
      'blocked due to the following policies',
      'violates PodSecurity',
      'GKE Warden rejected',
      raw`(?:kyverno|gatekeeper|kubewarden)[\w.-]{0,60}\\*" denied`,
      'security (?:context constraint|policy)',
    ),
  },
  {
    cause: 'rbac-forbidden',
    hint: 'The applying identity lacks a permission. Grant it in RBAC.',
    wording: anyOf(raw`cannot \w+ resource \\*"`, 'attempting to grant RBAC', 'You must be logged in'),
  },
  {
    cause: 'rbac-forbidden',
    hint: 'The applying identity lacks a permission. Grant it in RBAC.',
    wording: TO_THIS_USER,
    onlyInRefusal: true,
  },
  {
    cause: 'changes-must-be-separate',
    hint: 'Each change is allowed, but not both at once. Make them in separate commits.',
    wording: anyOf(`(?:chang|updat|modif).{0,200}(?:${TOGETHER.source})`),
    onlyInRefusal: true,
  },
  {
    cause: 'unsupported-version-change',
    hint: 'The operator refuses this version step. Follow its upgrade path; recreating the object risks its data.',
    wording: VERSION_STEP,
    onlyInRefusal: true,
  },
  {
    cause: 'temporary-webhook-lock',
    hint: 'The change is refused only for now. Wait for the running operation to end, then sync again.',
    wording: FOR_NOW,
    onlyInRefusal: true,
  },
  {
    cause: 'invalid-field-combination',
    hint: 'Two fields exclude each other, and one may be left over on the live object. Remove it, or set it to null.',
    wording: anyOf(
      raw`may not be (?:specified|used|set)(?: to \S+)? (?:when|for)`,
      'may not (?:specify|have) more than',
      'mutually exclusive',
      'only allowed for',
      'may only be (?:used|set) when',
      'as indicated by',
    ),
    onlyInRefusal: true,
  },
  {
    cause: SCHEMA_VALIDATION,
    hint: 'The manifest is not valid for this kind. Correct the field that the message names.',
    wording: anyOf(
      'field not declared in schema',
      'failed to create typed (?:patch|live) object',
      raw`unknown field \\*"`,
      'error validating data',
      'strict decoding error',
      'cannot be handled as a',
      'cannot unmarshal .{1,80} into Go',
      'unable to convert unstructured',
      "values don't meet the specifications",
      NOTHING_TO_REPLACE.source,
    ),
  },
  {
    cause: 'cloud-api-validation',
    hint: "The cloud provider's API refused what the operator sent. Correct the value that it names.",
    wording: anyOf(
      'status code: 400, request id',
      'StatusCode: 400, RequestID',
      'googleapi: Error 400',
      'RESPONSE 400',
    ),
  },
  {
    cause: 'conflicting-sync-options',
    hint: 'Force does not work with server-side apply. Remove one of the two options.',
    wording: anyOf(
      '--force cannot be used with --server-side',
      'cannot use server-side apply and force replace',
    ),
  },
  {
    cause: 'release-locked',
    hint: 'Helm holds the release as pending. Wait for the other run, or roll back to the last good revision.',
    wording: anyOf(raw`another operation \(install/upgrade/rollback\) is in progress`),
  },
  {
    cause: 'render-failed',
    hint: 'The manifests could not be rendered. Run the same Helm or Kustomize build locally.',
    wording: anyOf(
      'kustomize build failed',
      'failed to generate manifest',
      'Manifest generation error',
      'YAML parse error',
      raw`execution error at \(`,
      'error converting YAML to JSON',
      'nil pointer evaluating',
    ),
  },
  {
    cause: 'cluster-unreachable',
    hint: 'The API server did not answer. Check the address, the network and the credentials.',
    wording: anyOf(
      'cluster unreachable',
      'Unable to connect to the server',
      'connection to the server .{1,200} was refused',
    ),
  },
  {
    cause: 'not-ready-in-time',
    hint: 'The objects were applied, but did not become ready in time. Look at their pods and events.',
    wording: anyOf(
      'timed out waiting for the condition',
      'health check failed after',
      'exceeded its progress deadline',
      'timeout waiting for',
    ),
  },
];

const HINTS = new Map<string, string>([
  [
    IMMUTABLE_FIELD,
    'This cannot change on the existing object, so retrying will not help. Keep the live value, or replace the object.',
  ],
  [
    WEBHOOK_DENIAL,
    'An admission webhook refuses the object for a reason of its own. Do what its message asks.',
  ],
  [
    UNKNOWN_CAUSE,
    'No known Kubernetes refusal is in this text. With a cluster at hand, `thaw check -f` asks the API server.',
  ],
  ...LOOK_ALIKES.map(({ cause, hint }) => [cause, hint] as const),
]);

export function lookAlikeIn(text: string, isRefusal: boolean): string | undefined {
  return LOOK_ALIKES.find(({ wording, onlyInRefusal }) => (isRefusal || !onlyInRefusal) && wording.test(text))
    ?.cause;
}

export function hintFor(cause: string): string {
  return HINTS.get(cause) ?? 'A wording in the settings file gives this cause.';
}
