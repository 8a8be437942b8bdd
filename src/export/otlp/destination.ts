import { hash } from "node:crypto";
import { validateHeaderName, validateHeaderValue } from "node:http";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { httpUrl } from "../../settings/http-url.js";

export type Environment = Record<string, string | undefined>;

export interface Destination {
  url: URL;
  headers: Record<string, string>;
  timeoutMs: number;
  gzip: boolean;
  resource: Record<string, string>;
  /** Differs wherever spans could end up elsewhere: back ends choose a project by header or by resource. */
  id: string;
}

interface Variable {
  name: string;
  value: string;
}

const PATH = "/v1/traces";

/** Reads OpenTelemetry's standard variables. `endpoint` beats them. Messages never quote a header. */
export function destinationOf(endpoint: string | undefined, env: Environment): Destination {
  const read = (name: string): Variable => ({ name, value: env[name]?.trim() ?? "" });
  const both = (suffix: string): Variable[] => [
    read(`OTEL_EXPORTER_OTLP_TRACES_${suffix}`),
    read(`OTEL_EXPORTER_OTLP_${suffix}`),
  ];
  function setting(suffix: string, valid: RegExp, fix: string): string | undefined {
    const found = both(suffix).find(({ value }) => value !== "");
    if (found && !valid.test(found.value)) throw bad(`${found.name} is ${JSON.stringify(found.value)}.`, fix);
    return found?.value.toLowerCase();
  }

  const given =
    endpoint === undefined ? both("ENDPOINT").find(({ value }) => value) : { name: "The endpoint", value: endpoint };
  if (!given) {
    const fix = "Give the back end's OTLP/HTTP address with --endpoint URL, or in OTEL_EXPORTER_OTLP_ENDPOINT.";
    throw bad("No endpoint is set.", fix);
  }
  const url = urlOf(given.name, given.value.trim());
  setting("PROTOCOL", /^http\/protobuf$/i, "Only http/protobuf is sent. Set that, and use the back end's HTTP port.");
  const timeout = setting("TIMEOUT", /^\d{1,9}$/, "Give a whole number of milliseconds, such as 10000.");
  const gzip = setting("COMPRESSION", /^(?:gzip|none)$/i, "Set it to gzip or none.") === "gzip";
  const headers = Object.fromEntries(both("HEADERS").reverse().flatMap(headersIn));
  const resource: Record<string, string> = {
    "service.name": "decision-tracer",
    ...Object.fromEntries(pairsIn(read("OTEL_RESOURCE_ATTRIBUTES"))),
  };
  resource["service.name"] = read("OTEL_SERVICE_NAME").value || (resource["service.name"] as string);
  const place = [
    url.href,
    Object.entries(headers).sort(),
    resource["service.name"],
    resource["openinference.project.name"],
  ];
  const id = hash("sha256", JSON.stringify(place)).slice(0, 12);
  return { url, headers, timeoutMs: Number(timeout ?? 10_000), gzip, resource, id };
}

function urlOf(name: string, typed: string): URL {
  const url = httpUrl(typed);
  if (!url) throw bad(`${name} must start with http:// or https://.`, "Write, for example: http://localhost:4318");
  if (url.username || url.password)
    throw bad(`${name} holds a user name or password.`, "Put an Authorization header in OTEL_EXPORTER_OTLP_HEADERS.");
  const base = url.pathname.replace(/\/+$/, "");
  if (!name.includes("_TRACES_")) url.pathname = base.endsWith(PATH) ? base : base + PATH;
  return url;
}

function pairsIn({ name, value }: Variable): [string, string][] {
  const items = value.split(",").filter((item) => item.trim() !== "");
  return items.map((item) => {
    try {
      const [, key, text] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(item) as unknown as [string, string, string];
      return [decodeURIComponent(key), decodeURIComponent(text.trim())];
    } catch {
      throw bad(
        `${name} is not a list of pairs.`,
        "Write it as key=value,key=value, with %2C for a comma and %25 for %.",
      );
    }
  });
}

function headersIn(variable: Variable): [string, string][] {
  return pairsIn(variable).map(([key, value]) => {
    try {
      validateHeaderName(key);
      validateHeaderValue(key, value);
      return [key.toLowerCase(), value];
    } catch {
      throw bad(`${variable.name} holds a character that a header cannot.`, "Use ASCII, without line breaks.");
    }
  });
}

function bad(problem: string, fix: string): DecisionTracerError {
  return new DecisionTracerError({ code: "bad_destination", problem, fix });
}
