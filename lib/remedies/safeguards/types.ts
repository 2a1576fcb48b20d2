import type { Draft } from '../remedy.ts';

/** One more edit, or one more task of the hook, that spares a step a harm. */
export interface Safeguard extends Partial<Pick<Draft, 'changes' | 'tasks' | 'reshapes' | 'gates'>> {
  note: string;
}
