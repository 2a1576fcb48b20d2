import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import type { HookSettings } from '#lib/base/config/sections/remedies.ts';
import type { Assignment } from '#lib/base/kube/field.ts';
import type { KubeObject, ObjectRef } from '#lib/base/kube/object.ts';
import type { Moves } from '#lib/owners/moves.ts';
import type { ProofCheck } from '#lib/owners/step.ts';

export interface Risk {
  downtime: 'none' | 'brief' | 'extended';
  dataLoss: 'none' | 'possible' | 'certain';
  addressChange: boolean;
  /** Everything that goes, object by object. */
  deletes: ObjectRef[];
  warnings: string[];
}

export type Answer = string | boolean;
export type Answers = Record<string, Answer>;

export interface Question {
  id: string;
  prompt: string;
  type: 'text' | 'boolean' | 'choice';
  /** Null when the question must be answered. */
  default: Answer | null;
  choices?: { value: string; label: string }[];
  /** The one text that is accepted. */
  expected?: string;
  /** What a text must match, and how to say so. */
  format?: { pattern: string; description: string };
}

/** A remedy as it stands for one incident. */
export interface Offer {
  id: string;
  title: string;
  summary: string;
  available: boolean;
  /** Why it is unavailable, or why it fits. */
  reason: string;
  recommended: boolean;
  /** Set where the change is no mistake to take back, but the tool's fault, which this mends. */
  preferred?: boolean;
  risk: Risk;
  questions: Question[];
}

export interface Proof {
  status: 'proven' | 'unproven' | 'refuted';
  checks: ProofCheck[];
}

/** Live objects around the blocked ones. A list is null when Thaw may not read it. */
export interface Surroundings {
  claims: KubeObject[] | null;
  volumes: KubeObject[] | null;
  classes: KubeObject[] | null;
  pods: KubeObject[] | null;
  /** What runs those pods. */
  workloads: KubeObject[] | null;
  /** The Ingresses and CronJobs that could name a blocked ConfigMap, Secret or class. */
  referrers: KubeObject[] | null;
  /** By `refKey`: what a blocked Namespace or CustomResourceDefinition holds. */
  contents: Record<string, ObjectRef[]>;
  /** By `refKey`: each blocked object's resource, as RBAC names it. */
  plurals: Record<string, string>;
}

export interface Facts {
  /** The incident's object. */
  blocked: Diagnosis;
  /** The owner's other blocked objects. */
  alsoBlocked: Diagnosis[];
  /** Values that the user wants in `blocked` and that Git does not hold yet. */
  wanted: Assignment[];
  rendered: KubeObject[];
  /** Set where there is no render: why not, and the fields that the message names. */
  unseen?: { reason: string; named: string[] };
  moves: Moves;
  surroundings: Surroundings;
  /** `namespace` is where a hook for a cluster-scoped object runs. */
  hook: HookSettings & { namespace: string };
  /** By `trialKey`: the render after a remedy's probe. */
  probed: Record<string, KubeObject[]>;
  /** By `trialKey`: why the source cannot take a remedy's edits. */
  obstacles: Record<string, string>;
}
