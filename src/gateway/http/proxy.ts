import { BlockList, isIP } from "node:net";
import { shownUrl } from "../endpoints.js";
import { failure } from "../failure/failure.js";

export interface ProxyChoice {
  url: URL;
  /** The environment variable that named it. */
  variable: string;
}

type Environment = Record<string, string | undefined>;

// As in curl, HTTP_PROXY in capitals does not count: a CGI request can set it with a header.
const HTTP_VARIABLES = ["http_proxy", "all_proxy", "ALL_PROXY"];
const HTTPS_VARIABLES = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
const LOOPBACK = /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

/** The proxy that the environment names for this URL, or null for a direct connection. */
export function proxyFor(url: URL, env: Environment = process.env): ProxyChoice | null {
  if (bypassReason(url, env) !== null) return null;
  const variable = (url.protocol === "https:" ? HTTPS_VARIABLES : HTTP_VARIABLES).find((name) => env[name]?.trim());
  if (variable === undefined) return null;
  const value = env[variable]?.trim() ?? "";
  const typed = value.includes("://") ? value.replace(/^socks5h:/i, "socks5:") : `http://${value}`;
  if (URL.canParse(typed) && /^(?:https?|socks5):/i.test(typed)) return { url: new URL(typed), variable };
  throw failure(
    "bad_proxy",
    `${variable} is not the URL of an HTTP, HTTPS or SOCKS5 proxy.`,
    "Write it as http://host:port, or unset it.",
  );
}

/** One sentence on whether a proxy is in use, and why not where one is set. */
export function describeRoute(url: URL, env: Environment = process.env): string {
  const proxy = proxyFor(url, env);
  if (proxy) return `The proxy ${shownUrl(proxy.url)} (from ${proxy.variable}) is in use.`;
  const unused = [...HTTPS_VARIABLES, "http_proxy", "HTTP_PROXY"].find((name) => env[name]?.trim());
  if (unused === undefined) return "No proxy is in use.";
  const needed = url.protocol === "https:" ? "HTTPS_PROXY" : "http_proxy, in lower case";
  return `No proxy is in use: ${unused} is set, but ${bypassReason(url, env) ?? `this URL goes by ${needed}`}.`;
}

function bypassReason(url: URL, env: Environment): string | null {
  if (LOOPBACK.test(url.hostname)) return "local addresses are reached directly";
  const entries = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  return entries.some((entry) => entry !== "" && covers(entry, url)) ? "NO_PROXY names this host" : null;
}

/** An entry is `*`, a domain with its subdomains, an address or a CIDR range; a port may follow. */
function covers(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const bare = (name: string): string => name.replace(/^\[|\]$|^\*?\.|\.$/g, "");
  const host = bare(url.hostname);
  const [, name = entry, port] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const version = isIP(host);
  if (version === 0) return host === bare(name) || host.endsWith(`.${bare(name)}`);
  const width = version === 4 ? 32 : 128;
  const [address = "", bits = `${width}`] = bare(name).split("/");
  if (isIP(address) !== version || !/^\d+$/.test(bits) || Number(bits) > width) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const range = new BlockList();
  range.addSubnet(address, Number(bits), family);
  return range.check(host, family);
}
