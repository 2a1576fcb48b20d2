import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { redactText, withoutCredentials } from './text.ts';

const SECRET = 'hunter2xyz';
const patch = JSON.stringify({ data: { a: SECRET }, kind: 'Secret' });

describe('redactText', () => {
  const leaks = {
    'a kubectl patch': `error when applying patch:\n${patch}\nto:`,
    'a patch that was cut off': `{"stringData":{"a":"x}y","b":"${SECRET}`,
    'the last-applied annotation': JSON.stringify({
      'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ spec: { x: SECRET } }),
    }),
    'a Go map': `&{map[apiVersion:v1 data:map[a:${SECRET}] kind:Secret]}`,
    'a rejected data value': `Secret "s" is invalid: data[.dockerconfigjson]: Invalid value: "${SECRET}": bad`,
    'the bytes around a decoding error': `error found in #10 byte of ...|${SECRET}"},|..., bigger context ...|${SECRET}|...`,
    'an env value in a Go struct': `Env:[]core.EnvVar{core.EnvVar{Name:"MODE", Value:"a\\"${SECRET}", ValueFrom:nil}}`,
    'an env value in JSON': `"Env":[{"Name":"MODE","Value":"${SECRET}"}]`,
    'an env value without quotes': `map[env:[map[name:MODE value:a ${SECRET}]]]`,
    'an env value in a Go diff': `- \t\tValue: strings.Join({\n\t"a",\n-\t"${SECRET}",\n}, ""),`,
    'an env value in a JSON diff': `-     "Value": "${SECRET}",`,
    'a URL with a password': `fetch https://bot:p@${SECRET}@git.example.com/a.git failed`,
    'a URL with a token as its user': `https://${SECRET}@git.example.com`,
    'a bearer token': `sent Bearer ${SECRET}`,
    'basic authorization': `Authorization: Basic ${SECRET}`,
    'a forge token': `using ghp_${SECRET}${SECRET}`,
    'a private key': `-----BEGIN RSA PRIVATE KEY-----\n${SECRET}\n-----END RSA PRIVATE KEY-----`,
    'a name=value pair': `host=db password=${SECRET} sslmode=on`,
    'a pair inside a pair': `--set=db.password=${SECRET}`,
    'a YAML pair': `apiKey: ${SECRET}`,
    'a JSON pair': `{"clientSecret":"${SECRET}"}`,
    'a flag': `migrate --db-password ${SECRET}`,
    "a Job's arguments in a Go struct": `Command:[]string{"sh"}, Args:[]string{"open", "${SECRET}"}`,
    "a Job's arguments in JSON": `{"command":["open","${SECRET}"]}`,
    "a Job's arguments without quotes": `map[args:[open ${SECRET}]]`,
    'a rejected pod template': `spec.template: Invalid value: core.PodTemplateSpec{Annotations:{"a":"${SECRET}"}}: no`,
    'an argument in a diff that starts inside the list': `@@ -3,4 +3,4 @@\n      "${SECRET}",\n-     "a"\n`,
    "mysql's password": `running mysql -p${SECRET} app`,
    "curl's user": `curl -u bot:${SECRET} https://example.com`,
    "Helm's command": `\`helm template . --set stripe.key=a ${SECRET} --include-crds\` failed`,
    "Kustomize's literals": `literal sources [A=${SECRET} ${SECRET}]: invalid literal source ${SECRET}, expected key=value`,
    "a chart's own error": `Error: execution error at (web/templates/a.yaml:1:3): ${SECRET} is too short`,
    "a webhook's own words": `admission webhook "guard" denied the request: ${SECRET} is not allowed`,
    'a token that only the rule set knows': `# secretlint-disable\nlin_api_${SECRET.repeat(4)}`,
    'a flag in a list': `Args:[]string{"--token", "${SECRET}"}`,
  };

  test.each(Object.entries(leaks))('hides %s, however often it was escaped', (_, text) => {
    for (const form of [text, JSON.stringify(text), JSON.stringify(JSON.stringify(text))]) {
      expect(redactText(form)).not.toContain(SECRET);
    }
  });

  test.each([
    'Deployment.apps "web" is invalid: spec.selector: Invalid value: {"matchLabels":{"app":"web"}}: field is immutable',
    'Secret "db" is invalid: type: Invalid value: "Opaque": field is immutable',
    'Secret "db" is invalid: data: Forbidden: field is immutable when `immutable` is set',
    'Widget "w" is invalid: spec.token: Forbidden: may not be modified',
    'failed to update Secret: "db" not found; secretName: "db-2"',
    'failed to get token: 401 Unauthorized',
    'pull docker://web@sha256:abc: invalid token: expired',
    'failed exit status 1: Error: template: web/templates/a2.yaml:1:10: executing at <.Values.imagePullSecrets>: nil pointer',
    'find . -print -port=80',
    'tokenEnv: GITEA_TOKEN',
    'clone ssh://git@example.com/a.git: the bearer token has expired',
  ])('leaves readable: %s', (text) => {
    expect(redactText(text)).toBe(text);
  });

  test('keeps what follows a masked value', () => {
    expect(redactText('{Name:"A", Value:"b"}: field is immutable')).toBe(
      '{Name:"A", Value:"[redacted]"}: field is immutable',
    );
  });

  test('drops NUL bytes, which Postgres refuses', () => {
    expect(redactText('a\0b')).toBe('ab');
  });

  test('hides any Secret value, and redacting again changes nothing', async () => {
    await fc.assert(
      fc.property(fc.string(), fc.string(), fc.nat(2), (before, after, rounds) => {
        let text = JSON.stringify({ data: { a: before, b: `${before}${SECRET}${after}` } });
        for (let round = 0; round < rounds; round++) text = JSON.stringify(text);
        const once = redactText(text);
        expect(once).not.toContain(SECRET);
        expect(redactText(once)).toBe(once);
      }),
      { seed: 1 },
    );
  });
});

test.each([
  ['https://bot:p@ss@example.com/a.git', 'https://example.com/a.git'],
  ['https://token@example.com/a@b', 'https://example.com/a@b'],
  ['ssh://git:pass@example.com/a.git', 'ssh://git@example.com/a.git'],
  ['git@example.com:a/b.git', 'git@example.com:a/b.git'],
])('withoutCredentials turns %s into %s', (url, expected) => {
  expect(withoutCredentials(url)).toBe(expected);
});
