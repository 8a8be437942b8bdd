export type Headers = Record<string, string | string[] | undefined>;

const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/;

/** The headers that are meant for the far end and that `keeps` lets through. */
export function endToEnd(headers: Headers, keeps: (name: string) => boolean = () => true): Headers {
  const named = String(headers.connection)
    .toLowerCase()
    .split(/\s*,\s*/);
  const kept: Headers = {};
  for (const name in headers) {
    if (!HOP_BY_HOP.test(name) && !named.includes(name) && keeps(name)) kept[name] = headers[name];
  }
  return kept;
}
