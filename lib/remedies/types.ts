import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import type { HookSettings } from '#lib/base/config/sections/remedies.ts';
import type { Assignment } from '#lib/base/kube/field.ts';
import type { KubeObject, ObjectRef } from '#lib/base/kube/object.ts';
import type { Path } from '#lib/base/kube/path.ts';
import type { Change, RepositoryEdit } from '#lib/source/edit/types.ts';
import type { Render } from '#lib/source/workspace/types.ts';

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

/** How a blocked object gets past the API server once a step is merged. */
export type Passage = { object: ObjectRef } & (
  | { how: 'update' }
  /** `onlyUid` is the one object that the step's hook will delete. */
  | { how: 'recreate'; onlyUid?: string }
  /** It leaves the render, and another object takes its place. */
  | { how: 'replaced' }
  | { how: 'ignored'; paths: Path[] }
);

/** Something that the cluster must show before a step counts as done. Plain data: it is stored. */
export type Gate =
  /** Rolled out, complete, bound or given an address, as its kind has it. */
  | { type: 'ready'; object: ObjectRef }
  | { type: 'recreated'; object: ObjectRef; formerUid: string }
  | { type: 'fields'; object: ObjectRef; assignments: Assignment[] }
  | { type: 'owner-fields'; assignments: Assignment[] }
  | { type: 'capacity'; object: ObjectRef; size: string };

/** One pull request. Every step but the first is stored, so it must hold no secret value. */
export interface StepSpec {
  title: string;
  purpose: 'fix' | 'clean-up';
  /** What changes and why, for the reviewer. */
  description: string;
  /** How to go back. */
  undo: string;
  changes: Change[];
  /** Code or a command for a person. A step that has it is text, and no pull request. */
  paste?: string | undefined;
  passages: Passage[];
  gates: Gate[];
  /**
   * What the owner must show besides the gates. `health`, the default, is in sync at the merge and healthy;
   * `sync` leaves health out; `gates` asks nothing of the owner.
   */
  waitsFor?: 'health' | 'sync' | 'gates';
  /** The owner's blocked objects that the plan does not fix. */
  leavesBlocked?: ObjectRef[];
  /** Objects that the source may reshape, rename or drop as a result of the changes. */
  reshapes?: ObjectRef[];
}

export interface ProofCheck {
  title: string;
  outcome: 'passed' | 'failed' | 'unknown';
  detail: string;
  /** What a person must run for the step to take effect. */
  command?: string;
}

export interface Proof {
  status: 'proven' | 'unproven' | 'refuted';
  checks: ProofCheck[];
}

export interface Refusal {
  refusal: string;
}

/** Changes in the owner's own idiom. */
export interface Move {
  changes: Change[];
  /** The changes that take it out again, one pull request each, in order. */
  cleanUps: Change[][];
  /** Set where the last clean-up leaves a harmless trace on the live object, which is then not waited for. */
  leavesTrace?: true;
  /** Set where the owner's status goes on showing the old failure until its next sync. */
  leavesStatus?: true;
  /** Set where a deleted object stays away for longer than a moment. */
  downtime?: 'extended';
  warnings: string[];
}

/** The object that a hook acts on. */
export interface HookAim {
  object: ObjectRef;
  /** Whether the hook also changes other objects, which the owner must not apply meanwhile. */
  changesOthers: boolean;
}

/** Plain `pulumi` where the log does not show which resource holds the object. */
export type AppliedWith = 'kapp' | 'pulumi' | 'pulumi-chart' | 'pulumi-chart-v4' | 'pulumi-release';

/** The tool's own part in a failure. */
export interface Explanation {
  notes: string[];
  /** The culprits that the tool writes by itself, and that no edit of Git takes back. */
  addedByTool: string[];
}

/** For an owner that runs no hooks, or that may have no source: a person carries such a step out. */
interface ByHand {
  /** What must follow for the step to take effect. */
  afterwards: string;
  /** Set where an object must not be deleted behind the tool's back. */
  whyNotDelete?: Refusal;
  /** An edit as text, where the tool has a better form than a piece of the manifest. */
  spell?: (object: ObjectRef, assignments: Assignment[]) => string;
}

/** A step as it would be merged. */
export interface Proposal {
  step: StepSpec;
  /** The owner's definition with the step's edits. */
  owner: KubeObject;
  render: Render;
  edits: RepositoryEdit[];
}

/** An owner's tool-specific ways to force, ignore or run a hook. */
export interface Moves {
  /** Whether the object is deleted once it leaves the render. */
  prunes(blocked: Diagnosis): boolean;
  force(blocked: Diagnosis): Move | Refusal;
  /** `position` counts the objects that the same step ignores before this one. */
  ignore(blocked: Diagnosis, paths: Path[], position: number): Move | Refusal;
  /** Has the last of `objects`, a Job, run to its end before the render is applied; the rest are its access. */
  runFirst(name: string, objects: KubeObject[], aim: HookAim): Move | Refusal;
  /** Set where one refused object stops the whole apply, so that an object deleted meanwhile stays away. */
  allOrNothing?: true;
  /** Needed beside any of the three above, where the tool would stop before it got to them. */
  clearTheWay?: Move;
  byHand?: ByHand;
  /** For the remedies that are made for one program. */
  appliedWith?: AppliedWith | undefined;
  explain?: (blocked: Diagnosis) => Explanation;
  /**
   * The setting, already in place, by which the tool would delete and recreate the object. `refused` is null where an
   * update passes. A refusal says why the setting fails the sync instead.
   */
  forces?(
    desired: KubeObject,
    live: KubeObject | null,
    refused: Diagnosis | null,
  ): { setting: string } | Refusal | null;
  /** The fields that the tool is already set to keep at their live values. */
  ignores?(desired: KubeObject, live: KubeObject): Path[];
  /** Leaves one object out of a check for drift. `position` is as for `ignore`. */
  skipDriftCheck?(blocked: Diagnosis, position: number): Move | Refusal;
  /** What else must change for the tool to act on these edits at all. */
  toTakeEffect?(proposal: Proposal): Change[];
  /** Checks the step against the owner's permissions and sync settings. */
  review(proposal: Proposal): ProofCheck[];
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
