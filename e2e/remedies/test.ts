import { test as base } from 'vitest';
import type { Files } from '../lab/index.ts';
import { createStage, type Stage, type StageOptions } from './stage.ts';

/** `deploy` makes a stage that goes when the test ends. */
export const test = base.extend<{ deploy: (files: Files, options?: StageOptions) => Promise<Stage> }>({
  async deploy({ onTestFinished }, provide) {
    await provide(async (files, options = {}) => {
      const stage = await createStage(files, options);
      onTestFinished(() => stage.remove());
      return stage;
    });
  },
});
