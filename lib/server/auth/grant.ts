import { hkdfSync } from 'node:crypto';
import { EncryptJWT, jwtDecrypt } from 'jose';
import { z } from 'zod';
import type { OidcSettings } from '#lib/base/config/sections/auth.ts';

const grantSchema = z.object({
  sub: z.string(),
  accessToken: z.string(),
  refreshToken: z.string().optional(),
});

/** What Thaw can ask the provider about a user with. */
export type Grant = z.infer<typeof grantSchema>;

export function clientSecretOf({ clientSecretEnv }: OidcSettings): string | undefined {
  return clientSecretEnv && process.env[clientSecretEnv];
}

export function sealGrant(oidc: OidcSettings, grant: Grant): Promise<string> {
  return new EncryptJWT(grant).setProtectedHeader({ alg: 'dir', enc: 'A256GCM' }).encrypt(keyOf(oidc));
}

/** Null after a change of the provider or the client, so that a grant goes only to whoever gave it. */
export async function openGrant(oidc: OidcSettings, sealed: string): Promise<Grant | null> {
  const opened = await jwtDecrypt(sealed, keyOf(oidc)).catch(() => null);
  return opened && grantSchema.parse(opened.payload);
}

function keyOf(oidc: OidcSettings): Uint8Array {
  const material = JSON.stringify([oidc.issuer, oidc.clientId, clientSecretOf(oidc)]);
  return new Uint8Array(hkdfSync('sha256', material, '', 'thaw grant', 32));
}
