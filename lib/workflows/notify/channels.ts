import type { ChannelSettings } from '#lib/base/config/sections/alerts.ts';
import type { Settings } from '#lib/base/config/settings.ts';
import { Problem } from '#lib/base/errors/problem.ts';
import { slack } from './slack.ts';
import type { Delivery, Format } from './types.ts';
import { signatureHeaders, webhook } from './webhook.ts';

const FORMATS: Record<ChannelSettings['type'], Format> = { slack, webhook };
const TIMEOUT_MS = 10_000;

export interface Refusal {
  /** Holds nothing of the address, which is a secret, nor of the answer, which may repeat it. */
  reason: string;
  retryAfterSeconds: number;
}

export interface Channel extends Pick<ChannelSettings, 'name' | 'groupSeconds'>, Pick<Format, 'capacity'> {
  /** Null once the receiver has accepted it. */
  post(delivery: Delivery, thawUrl: string): Promise<Refusal | null>;
}

/** Throws when a channel could never get an alert, so that this shows at the start and not at 3 a.m. */
export function openChannels(
  { alerts, teams }: Pick<Settings, 'alerts' | 'teams'>,
  env: NodeJS.Dict<string>,
): Channel[] {
  return alerts.map((settings) => {
    const { name, type, groupSeconds, urlEnv } = settings;
    const fault = (text: string): Problem => new Problem('invalid', `The alert channel ${name} ${text}`);
    const stranger = settings.teams.find((team) => !teams.some((known) => known.name === team));
    if (stranger) throw fault(`names the team ${stranger}. Add that under \`teams\`, or correct it.`);
    const url = URL.parse(env[urlEnv] ?? '');
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
      throw fault(`has no address. Set ${urlEnv} to an http(s) URL without a user or password.`);
    }
    const secret = 'secretEnv' in settings ? env[settings.secretEnv]?.trim() : undefined;
    if ('secretEnv' in settings && !secret)
      throw fault(`has no secret to sign with. Set ${settings.secretEnv}.`);

    const format = FORMATS[type];
    return {
      name,
      groupSeconds,
      capacity: format.capacity,
      post(delivery, thawUrl) {
        const body = JSON.stringify(format.body(delivery, thawUrl));
        return send(url, body, secret ? signatureHeaders(secret, body) : {});
      },
    };
  });
}

async function send(url: URL, body: string, headers: Record<string, string>): Promise<Refusal | null> {
  const response = await fetch(url, {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/json', ...headers },
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  if (!response) return { reason: 'cannot be reached', retryAfterSeconds: 0 };
  await response.body?.cancel().catch(() => {});
  if (response.ok) return null;
  return {
    reason: `answered ${response.status}`,
    retryAfterSeconds: Number(response.headers.get('retry-after')) || 0,
  };
}
