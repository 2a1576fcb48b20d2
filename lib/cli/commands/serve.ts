import { type Command, Option } from 'commander';
import type { Role } from '#lib/server/serve/supervise.ts';

const ENVIRONMENT = `
Environment:
  KUBECONFIG        the clusters, as for kubectl
  PORT, THAW_HOST   where to listen (3000 on 127.0.0.1)
  THAW_ADMIN_TOKEN  required to sign in and to use the API, once set
  THAW_CONFIG       the settings file: forges, clusters and more
  THAW_DATA_DIR     the private database and the Git cache
  DATABASE_URL      an outside Postgres, in place of the private one
  THAW_URL          Thaw's address, for links from pull requests`;

export function serveCommand(program: Command): void {
  program
    .command('serve')
    .description('run the dashboard, the API and the workers')
    .addOption(
      new Option('--role <role>', 'what this replica runs').choices(['web', 'worker', 'all']).default('all'),
    )
    .addHelpText('after', ENVIRONMENT)
    .action(async ({ role }: { role: Role | 'all' }) => {
      const { serve } = await import('#lib/server/serve/supervise.ts');
      await serve(role);
    });
}
