interface Endpoints {
  /** What the other two are under. */
  root: URL;
  chat: URL;
  models: URL;
}

const CHAT_PATH = "/chat/completions";
const VERSION_SEGMENT = /\/v\d+[a-z\d]*(?:\/|$)/i;

/** Adds `/v1` unless the path has a version segment, and takes a URL that ends in `/chat/completions` as it is. */
export function endpoints(baseUrl: string): Endpoints {
  const path = new URL(baseUrl).pathname.replace(/\/+$/, "");
  const versioned = VERSION_SEGMENT.test(path) ? path : `${path}/v1`;
  const root = path.endsWith(CHAT_PATH) ? path.slice(0, -CHAT_PATH.length) : versioned;
  const at = (ending: string): URL => Object.assign(new URL(baseUrl), { pathname: root + ending, hash: "" });
  return { root: at(""), chat: at(CHAT_PATH), models: at("/models") };
}

/** A URL fit for a message: without credentials, and without the query, where some gateways take a key. */
export function shownUrl(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname === "/" ? "" : url.pathname}`;
}

/** The base URL most often meant where this one leads to no API. */
export function likelyBaseUrl(baseUrl: string): string {
  const { origin, hostname, pathname } = new URL(baseUrl);
  if (/^(?:www\.)?taotoken\.net$/.test(hostname) && !/^\/api(?:\/v1)?\/?$/.test(pathname))
    return "https://taotoken.net/api";
  return endpoints(baseUrl).chat.pathname === `/v1${CHAT_PATH}` ? `${origin}/api` : origin;
}
