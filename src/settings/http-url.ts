/** Null unless the text is an `http:` or `https:` URL. */
export function httpUrl(typed: string): URL | null {
  const url = URL.canParse(typed) ? new URL(typed) : null;
  return url && /^https?:$/.test(url.protocol) ? url : null;
}
