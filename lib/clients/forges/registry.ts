import type { ForgeSettings } from '#lib/base/config/sections/forges.ts';
import type { Driver } from './driver.ts';
import { gitea } from './gitea/index.ts';
import { github } from './github/index.ts';
import { gitlab } from './gitlab/index.ts';
import { createHost, type Host } from './host.ts';
import { isOwnAddress, locate } from './locate.ts';
import { createProject } from './project.ts';
import type { Forges } from './types.ts';
import { readWebhook } from './webhook.ts';

const drivers: Record<ForgeSettings['type'], Driver> = { gitea, github, gitlab };

export function createForges(settings: ForgeSettings[], env: NodeJS.Dict<string>): Forges {
  const hosts = settings.map((forge) => createHost(forge, drivers[forge.type], env));

  function find(url: string): { host: Host; path: string } | undefined {
    return hosts
      .flatMap((host) => {
        const location = locate(url, host.settings, host.driver.subgroups);
        return location ? [{ host, ...location }] : [];
      })
      .toSorted((a, b) => b.prefixLength - a.prefixLength)[0];
  }

  return {
    all: hosts.map((host) => ({
      type: host.settings.type,
      url: host.settings.url,
      account: () => host.call((client) => client.account()),
    })),
    project(url) {
      const found = find(url);
      return found ? createProject(found.host, found.path) : null;
    },
    cloneUrlFor(url) {
      const found = find(url);
      return found ? `${found.host.settings.url}/${found.path}.git` : url;
    },
    async credentialFor(url) {
      const found = find(url);
      if (!found || !isOwnAddress(url, found.host.settings.url)) return null;
      return found.host.call((client) => client.gitCredential(found.path));
    },
    readWebhook: (delivery) => readWebhook(hosts, env, delivery),
  };
}
