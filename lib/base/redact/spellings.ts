/** Parts of base64 that are shorter than this turn up by chance. */
const SHORTEST_PART = 8;

/** How a value reads once Kubernetes, Go, a template, a URL or a log has passed it on. */
export function spellingsOf(value: string): Set<string> {
  const bytes = Buffer.from(value);
  const inUrl = encodeURIComponent(value.toWellFormed());
  const hex = bytes.toString('hex');
  const once = quoted(value);
  const quotings = [once, once.replaceAll(/[<>&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`)];
  return new Set([
    value,
    ...quotings.flatMap((text) => [text, quoted(text), quoted(quoted(text))]),
    value.replaceAll("'", "''"),
    value.replaceAll(',', '\\,'),
    inUrl,
    inUrl
      .replaceAll(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`)
      .replaceAll('%20', '+'),
    bytes.toString('base64'),
    ...[0, 1, 2].flatMap((offset) => insideBase64(bytes, offset)),
    hex,
    hex.toUpperCase(),
    bytes.join(' '),
    Array.from(bytes, (byte) => `0x${byte.toString(16)}`).join(', '),
  ]);
}

function quoted(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** The characters that the value alone decides, when it starts `offset` bytes into a group, as in `user:password`. */
function insideBase64(bytes: Buffer, offset: number): string[] {
  const shifted = Buffer.concat([Buffer.alloc(offset), bytes]);
  return (['base64', 'base64url'] as const)
    .map((encoding) =>
      shifted.toString(encoding).slice(Math.ceil((offset * 4) / 3), Math.floor((shifted.length * 4) / 3)),
    )
    .filter(({ length }) => length >= SHORTEST_PART);
}
