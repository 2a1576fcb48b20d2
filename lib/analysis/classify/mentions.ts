/** A place where a tool or the server names an object, or says who refused it. */
export interface Mention {
  start: number;
  end: number;
  /** A tool's `wrapping` comes first; the refusal's own words follow the other roles. */
  role: 'wrapping' | 'server' | 'webhook' | 'policy';
  names: Names;
}

/** `logicalName` is Pulumi's own name for the object, which the real one may extend. */
export type Names = Partial<
  Record<'kind' | 'group' | 'name' | 'logicalName' | 'namespace' | 'webhook', string>
>;

const TERMS: Record<string, string> = {
  KIND: String.raw`(?<![\w./-])(?<kind>[A-Z][A-Za-z\d]{1,62})`,
  RESOURCE: String.raw`(?<![\w-])(?<!\w\.)(?<kind>[A-Z][A-Za-z\d]{1,62}|[a-z][a-z\d]{1,62}(?:s|(?=\.)))(?:\.(?<group>[a-z][a-z\d.-]{0,200}))?`,
  NAME: String.raw`(?<name>[\w<*](?:[\w.:@<>*-]{0,251}[\w>*])?)`,
  NAMESPACE: String.raw`(?<namespace>[a-z\d][a-z\d-]{0,62})`,
  QUOTED: String.raw`Q(?<name>[^"'\\]{0,300})Q`,
  VERSION: String.raw`(?:(?<group>[a-z\d.-]{0,200})/)?v\d\w{0,30}`,
};

/** Expands the terms above. Q is a quote, and a space is any white space, since lines get wrapped. */
function form(source: string): RegExp {
  const expanded = source
    .replaceAll(/\b[A-Z]{4,}\b/g, (term) => TERMS[term] ?? term)
    .replaceAll('Q', String.raw`\\{0,7}["']{1,2}`)
    .replaceAll(' ', String.raw`\s+`);
  return new RegExp(expanded, 'g');
}

const raw = String.raw;

const FORMS: Record<Mention['role'], RegExp[]> = {
  server: [
    raw`(?:The )?RESOURCE QUOTED is (?:invalid|forbidden)(?:[:.]|\s*$)`,
    raw`(?!The )RESOURCE (?=[a-z\d<])NAME is invalid:`,
    raw`KIND\.(?<group>[a-z][a-z\d.-]{0,200}) is invalid:`,
    raw`The request is invalid:`,
  ].map(form),
  webhook: [
    raw`(?:(?:admission )?webhook (?:Q)?)?(?:(?<![\w.-])(?<webhook>[\w.-]{1,253})(?:Q)? )?denied the request:?`,
  ].map(form),
  policy: [raw`ValidatingAdmissionPolicy \S{1,260} (?:with binding \S{1,260} )?denied request:`].map(form),
  wrapping: [
    // Helm 3 and 4
    raw`cannot patch (?:Q)?NAME(?:Q)? with kind KIND:`,
    raw`failed for object (?:NAMESPACE)?/NAME VERSION, Kind=KIND\b:?`,
    // Flux
    raw`KIND/(?:NAMESPACE/)?NAME (?:dry-run failed|apply failed|patch failure|invalid,|(?=immutable field detected))`,
    // Argo CD's server-side diff
    raw`dryrun mode for resource KIND/NAME:`,
    // kubectl apply and edit
    raw`GroupVersionKind: "VERSION, Kind=KIND" Name: QUOTED, Namespace: "(?:NAMESPACE)?"`,
    raw`Name: QUOTED, Namespace: "(?:NAMESPACE)?"(?= (?:for|Object):)`,
    raw`RESOURCE (?:Q)?NAME(?:Q)? (?:could not be patched|was not valid):?`,
    // Config Sync
    raw`failed to apply KIND(?:\.(?<group>[a-z][a-z\d.-]{0,200}))?, (?:NAMESPACE)?/NAME:`,
    // Terraform
    raw`API Error: Invalid KIND \[NAME\]`,
    // kapp
    raw`(?:update|resource) (?<kind>[a-z\d]{1,63})/NAME \(VERSION\) (?:namespace: NAMESPACE|cluster)`,
    // Pulumi
    raw`kubernetes:[\w./-]{1,200}:KIND \((?:NAMESPACE/)?(?<logicalName>[\w.:-]{1,253})\):`,
    raw`(?:reported that|resource) "?(?:NAMESPACE/)?NAME"? (?:failed to fully initialize|was not successfully)`,
    // Operators
    raw`VERSION, Kind=KIND\)?:? "?(?:NAMESPACE/)?NAME"?:(?=\s)`,
  ].map(form),
};

/** Too loose to stand alone, these count only shortly before a refusal that names no object. */
const INTRODUCTIONS = [
  // A row of `argocd app get` or `sync`
  raw`KIND (?:NAMESPACE )?NAME (?:OutOfSync|Synced) `,
  raw`KIND(?:/| )"?(?:NAMESPACE/)NAME"?:`,
  raw`KIND(?:\.(?<group>[a-z][a-z\d.]{0,200}))?/NAME:`,
  raw`(?:[uU]pdat(?:e|ing)|[pP]atch(?:ing)?|[aA]pply(?:ing)?) (?:the )?(?!resource|object|the|to|of|for|failed)(?<kind>[A-Za-z]{3,63}) (?:Q)?(?:NAMESPACE/)?(?!failed|status|spec|resource|object|error)NAME(?:Q)?:`,
].map(form);

/** A refusal's own words may name the object too. */
const SELF_DESCRIPTIONS = [
  raw`resource KIND/(?:NAMESPACE)?/NAME was blocked`,
  raw`VERSION, Kind=KIND : NAME`,
  raw`Once the KIND (?:has|is)`,
  // The source of a Crossplane provider's event
  raw`\bmanaged/VERSION, kind=(?<kind>[a-z\d]{1,63})`,
].map(form);

function namesIn({ groups = {} }: RegExpExecArray): Names {
  const name = groups.name?.replaceAll(/\s/g, '');
  return Object.fromEntries(Object.entries({ ...groups, name }).filter(([, value]) => value));
}

/** In the order of the text, without overlaps. */
export function findMentions(text: string): Mention[] {
  const roles = ['server', 'webhook', 'policy', 'wrapping'] as const;
  const all = roles.flatMap((role) =>
    FORMS[role].flatMap((pattern) =>
      Array.from(text.matchAll(pattern), (match) => ({
        role,
        start: match.index,
        end: match.index + match[0].length,
        names: namesIn(match),
      })),
    ),
  );
  let reached = 0;
  return all
    .toSorted((a, b) => a.start - b.start)
    .filter(({ start, end }) => start >= reached && (reached = end));
}

/** The object that the words just before a refusal, or its own words, point at. */
export function looselyNamed(before: string, body: string): Names {
  const match =
    SELF_DESCRIPTIONS.flatMap((pattern) => [...body.matchAll(pattern)]).at(0) ??
    INTRODUCTIONS.flatMap((pattern) => [...before.matchAll(pattern)].slice(-1)).at(0);
  return match ? namesIn(match) : {};
}
