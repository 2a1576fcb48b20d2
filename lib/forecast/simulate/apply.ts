import { isDeepStrictEqual } from 'node:util';
import { listCulprits } from '#lib/analysis/diagnose/blocked.ts';
import { holds } from '#lib/base/kube/holds.ts';
import { type JsonObject, mergePatch } from '#lib/base/kube/json.ts';
import { LAST_APPLIED } from '#lib/base/kube/last-applied.ts';
import { type KubeObject, objectKey, refOf, sameRef } from '#lib/base/kube/object.ts';
import { getAt, setAt } from '#lib/base/kube/path.ts';
import type { Judgement, Outcome, Simulation } from '../types.ts';

/** What applying one object does: `next` is what the cluster then holds. */
export interface Application extends Pick<Outcome, 'effect' | 'refusal'> {
  next?: KubeObject;
  /** Set where the tool deletes the object first. */
  forced?: true;
}

const NOT_VALID = 'It is not valid as a new object.';

export function applicationOf(simulation: Simulation, judgement: Judgement): Application {
  const { sent, skipped, force } = judgement;
  const { desired, live, verdict, validAsNew } = sent;
  const key = objectKey(desired);
  const present = simulation.after.get(key);
  const wasDeleted = simulation.deletions.has(key);
  const refuse = (refusal: string): Application => ({ effect: 'refuse', refusal });
  const whyInvalid = `${NOT_VALID} ${verdict === 'accepted' ? '' : (sent.message ?? '')}`.trim();

  if (!present) {
    if (skipped && !live) return { effect: 'leave' };
    if (validAsNew === false) return refuse(live ? whyInvalid : (sent.message ?? NOT_VALID));
    return {
      effect: wasDeleted ? 'replace' : 'create',
      next: live ? asNew(desired) : asNew(sent.result ?? desired),
    };
  }
  // A hook or an earlier step made this one, so what the live one refuses no longer counts.
  if (!simulation.unread.has(key) && (!live || present.metadata.uid !== live.metadata.uid)) {
    if (validAsNew === false) return refuse(whyInvalid);
    const next = asNew(desired);
    const effect = wasDeleted
      ? 'replace'
      : !simulation.state.has(key)
        ? 'create'
        : holds(present, next)
          ? 'leave'
          : 'update';
    return effect === 'leave' ? { effect } : { effect, next };
  }
  if (skipped) return { effect: 'leave' };
  if (force && 'refusal' in force) return refuse(force.refusal);
  if (force)
    return {
      forced: true,
      ...(validAsNew === false ? refuse(whyInvalid) : { effect: 'replace', next: asNew(desired) }),
    };
  if (verdict === 'immutable') return refuse(`The API server refuses the change to ${listCulprits(sent)}.`);
  if (verdict === 'invalid') return refuse(sent.message ?? 'The API server refuses it.');
  const next = withoutDisowning(simulation, sent.result ?? guessedResult(present, judgement), present);
  return isDeepStrictEqual(contentOf(next), contentOf(present))
    ? { effect: 'leave' }
    : { effect: 'update', next };
}

/** A manifest that was exported from a cluster may carry a UID, which a new object does not get. */
export function asNew(object: KubeObject): KubeObject {
  return setAt(object, ['metadata', 'uid'], undefined);
}

/** Without a dry-run: the live object with what Git sets. */
function guessedResult(present: KubeObject, { sent: { desired }, ignored }: Judgement): KubeObject {
  const sent = ignored.reduce((object, path) => setAt(object, path, getAt(present, path)), desired);
  return holds(present, sent) ? present : mergePatch(present, sent);
}

/** The dry-run removed a field that has left Git. The real apply does not, once a hook has disowned it. */
function withoutDisowning({ hooks }: Simulation, next: KubeObject, present: KubeObject): KubeObject {
  return hooks
    .flatMap(({ tasks }) => tasks.flatMap(({ actions }) => actions))
    .flatMap((action) =>
      action.verb === 'disown' && sameRef(action.object, refOf(next)) ? [['spec', action.field]] : [],
    )
    .reduce((object, path) => setAt(object, path, getAt(present, path)), next);
}

export function contentOf({
  metadata: { labels = {}, annotations },
  status: _status,
  ...content
}: KubeObject): JsonObject {
  const { [LAST_APPLIED]: _applied, ...others } = annotations ?? {};
  return { ...content, metadata: { labels, annotations: others } };
}
