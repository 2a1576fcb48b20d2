// npm run bench [-- forecast FLAG... | SIZE... clusters history]
import { argv } from 'node:process';

await import(argv[2] === 'forecast' ? './forecast.ts' : './fleet.ts');
