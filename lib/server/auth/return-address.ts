const ORIGIN = 'http://thaw.invalid';
const LONGEST = 2000;

/** Anyone can write a link to the sign-in, so it returns only to a path of Thaw itself. */
export function localPath(wanted: string | null | undefined): string {
  const url = URL.parse(wanted ?? '/', ORIGIN);
  if (!url?.href.startsWith(`${ORIGIN}/`)) return '/';
  const path = url.href.slice(ORIGIN.length);
  // `/.//host` is local, but what it shortens to is not.
  return path.startsWith('//') || path.length > LONGEST ? '/' : path;
}
