import { CHECK_IDS, type CheckId, type CheckLevel } from "./checklist.js";
import { httpUrl } from "./http-url.js";
import { pattern } from "./pattern.js";
import type { Candidate, Price, Settings, TracingSettings } from "./settings.js";
import { badSetting, type Field, flag, isTable, list, nameOf, number, path, table, text } from "./table.js";
import { hasUnknownPlaceholder, PLACEHOLDER_FIX } from "./trace-path.js";

const seconds = (example: number): Field<number> => number({ min: 0.001, max: 86_400, example });
const dollars = number({ min: 0, example: 2.5 });

const baseUrl: Field<string> = (value, place) => {
  const typed = text(value, place);
  const url = httpUrl(typed);
  if (!url) {
    throw badSetting(
      place,
      "must start with https:// or http://",
      `Write, for example: ${place.key} = "https://taotoken.net/api"`,
    );
  }
  if (url.username || url.password) {
    throw badSetting(place, "holds a user name or password", "Remove it, and name the key's variable in api_key_env.");
  }
  return typed;
};

const variableName: Field<string> = (value, place) => {
  if (value === "") return value;
  const name = text(value, place);
  // Keys such as gsk_… are valid identifiers too, but have a long unbroken stretch with digits or mixed case.
  const keyLike = name.split("_").some((part) => part.length >= 16 && !/^[A-Z]+\d{0,3}$/.test(part));
  if (/^[A-Za-z_]\w*$/.test(name) && !keyLike) return name;
  throw badSetting(
    place,
    "must be the name of an environment variable, not the key itself",
    `Write: ${place.key} = "TAOTOKEN_API_KEY", and put the key in that variable. If a real key was committed, replace it.`,
  );
};

const tracePath: Field<string> = (value, place) => {
  const typed = path(value, place);
  if (/[/\\]$/.test(typed)) throw badSetting(place, "names a folder", `Name a file: ${place.key} = "logs/trace.jsonl"`);
  if (hasUnknownPlaceholder(typed)) throw badSetting(place, "holds an unknown placeholder", PLACEHOLDER_FIX);
  return typed;
};

const priceTable = table<Price>({ input: dollars, output: dollars, cached_input: dollars });
const price: Field<Price> = (value, place) => {
  const { input, output, ...rest } = isTable(value) ? priceTable(value, place) : {};
  if (input !== undefined && output !== undefined) return { input, output, ...rest };
  throw badSetting(
    place,
    "needs input and output, in US dollars per million tokens",
    "Write: price = { input = 2.5, output = 10 }",
  );
};

const candidateTable = table<Candidate>({
  id: text,
  temperature: number({ min: 0, max: 2, example: 0.7 }),
  max_tokens: number({ min: 1, whole: true, example: 1024 }),
  extra_body: (value, place) => {
    if (isTable(value)) return value;
    throw badSetting(place, "must be a table", "Write, for example: extra_body = { top_p = 0.9 }");
  },
  price,
  base_url: baseUrl,
  api_key_env: variableName,
});

const candidates: Field<Map<string, Candidate>> = (value, place) => {
  if (!isTable(value))
    throw badSetting(place, "must be a table", 'Write [models.candidates], and below it: gpt = "gpt-4o"');
  const found = new Map<string, Candidate>();
  const add = (key: string, entry: unknown): void => {
    const here = { file: place.file, table: nameOf(place), key };
    if (!isTable(entry)) return void found.set(key, { id: text(entry, here) });
    const inner = Object.entries(entry);
    // TOML reads an unquoted gpt-4.1 as the key 1 in the table gpt-4.
    if (inner.length > 0 && inner.every(([rest]) => /^\d/.test(rest))) {
      for (const [rest, nested] of inner) add(`${key}.${rest}`, nested);
      return;
    }
    const { id, ...options } = candidateTable(entry, here);
    if (id === undefined) throw badSetting(here, "has no id", 'Add the model\'s id, such as: id = "gpt-4o"');
    found.set(key, { id, ...options });
  };
  for (const [key, entry] of Object.entries(value)) add(key, entry);
  return found;
};

const keyFile: Field<string> = (value, place) => {
  if (!String(value).includes("-----BEGIN")) return path(value, place);
  throw badSetting(place, "must be the path of a key file, not the key itself", "Keep the key in a file of its own.");
};

const level: Field<CheckLevel> = (value, place) => {
  if (value === "fail" || value === "warn" || value === "off") return value;
  throw badSetting(place, 'must be "fail", "warn" or "off"', `Write, for example: ${place.key} = "warn"`);
};

export const settingsFile = table({
  api: table<Settings["api"]>({ base_url: baseUrl, api_key_env: variableName, timeout_seconds: seconds(60) }),
  models: table<Settings["models"]>({ default: text, candidates }),
  tracing: table<TracingSettings>({
    enabled: flag,
    trace_file: tracePath,
    include_prompts: flag,
    include_tool_io: flag,
    include_replies: flag,
    redact_patterns: list(pattern),
    signing_key_file: keyFile,
  }),
  audit: table<{ public_key_file: string } & Record<CheckId, CheckLevel>>({
    public_key_file: keyFile,
    ...(Object.fromEntries(CHECK_IDS.map((id) => [id, level])) as Record<CheckId, Field<CheckLevel>>),
  }),
  harness: table<Settings["harness"]>({
    max_steps: number({ min: 1, whole: true, example: 15 }),
    tool_timeout_seconds: seconds(30),
  }),
});
