import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Resolved through the package's own import map, so that it holds in the bundle as in the source. */
export const PACKAGE_ROOT = dirname(fileURLToPath(import.meta.resolve('#package.json')));
