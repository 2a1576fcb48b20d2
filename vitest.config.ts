import { defineConfig } from 'vitest/config';

const FOLDERS = '{app,bench,deploy,e2e,lib,scripts}';
const LAB_TESTS = `${FOLDERS}/**/*.lab.test.ts`;

export default defineConfig({
  test: {
    // Lab tests mostly wait for servers, so even two cores keep several busy.
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'unit',
          include: [`${FOLDERS}/**/*.test.ts`],
          exclude: [LAB_TESTS],
          testTimeout: 60_000,
          hookTimeout: 120_000,
        },
      },
      {
        test: {
          name: 'lab',
          include: [LAB_TESTS],
          exclude: process.env.THAW_TEST_LONG ? [] : ['**/*.long.lab.test.ts'],
          globalSetup: 'e2e/lab/global-setup.ts',
          testTimeout: 300_000,
          hookTimeout: 300_000,
          expect: { poll: { timeout: 60_000, interval: 250 } },
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
