import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { rememberKeyVariables } from "./known-keys.js";
import { pathFrom, rootOf } from "./paths.js";
import { readText, readToml } from "./read-toml.js";
import { keyVariables } from "./resolve-model.js";
import { settingsFile } from "./schema.js";
import { SETTINGS_PATH, type Settings, type SettingsOptions } from "./settings.js";

const DEFAULT_BASE_URL = "https://taotoken.net/api";
const STICKY_BIT = 0o1000;

/** A settings file and its text, or the working folder of a project that has none. */
interface Source {
  place: string;
  text: string | null;
}

let latest: { source: Source; settings: Settings } | undefined;

/** Finds, reads and checks the settings. Where a project has no file, these are the defaults. */
export function loadSettings({ config }: SettingsOptions = {}): Settings {
  if (typeof config === "object") return config;
  return settingsIn(sourceOf(config));
}

/** The same for a caller that changes nothing, and may ask for each request: the file is read again, but checked once. */
export function sharedSettings({ config }: SettingsOptions): Readonly<Settings> {
  if (typeof config === "object") return config;
  const source = sourceOf(config);
  if (latest?.source.place !== source.place || latest.source.text !== source.text)
    latest = { source, settings: settingsIn(source) };
  return latest.settings;
}

function sourceOf(config: string | undefined): Source {
  const named = config || process.env.DECISION_TRACER_CONFIG;
  const file = named ? resolve(named) : findFile(process.cwd());
  return file === null ? { place: process.cwd(), text: null } : { place: file, text: readText(file) };
}

function settingsIn({ place, text }: Source): Settings {
  if (text === null) return settingsFrom({}, { file: null, root: place });
  return settingsFrom(readToml(place, text), { file: place, root: rootOf(place) });
}

/** Checks data in the shape of the settings file, and fills in the defaults. */
export function settingsFrom(data: unknown, { file, root }: Pick<Settings, "file" | "root">): Settings {
  const { api, models, tracing, harness, audit } = settingsFile(data, { file: file ?? "settings", table: "", key: "" });
  const base_url = api?.base_url ?? DEFAULT_BASE_URL;
  // TaoToken's key is assumed for TaoToken's hosts only.
  const isTaoToken = /^https:\/\/(?:[\w-]+\.)*taotoken\.net$/.test(new URL(base_url).origin);
  const { public_key_file, ...levels } = audit ?? {};
  const settings: Settings = {
    file,
    root,
    api: { base_url, api_key_env: isTaoToken ? "TAOTOKEN_API_KEY" : "", timeout_seconds: 60, ...api },
    models: { default: null, candidates: new Map(), ...models },
    tracing: {
      enabled: true,
      include_prompts: true,
      include_tool_io: true,
      include_replies: true,
      redact_patterns: [],
      ...tracing,
      trace_file: pathFrom(root, tracing?.trace_file ?? "logs/agent_trace.jsonl"),
      signing_key_file: tracing?.signing_key_file && pathFrom(root, tracing.signing_key_file),
    },
    harness: { max_steps: 15, tool_timeout_seconds: 30, ...harness },
    audit: { public_key_file: public_key_file && pathFrom(root, public_key_file), levels },
  };
  rememberKeyVariables(keyVariables(settings));
  return settings;
}

/** A settings file chooses where keys are sent, so the search ends with the project and enters no shared folder. */
function findFile(folder: string): string | null {
  const file = join(folder, SETTINGS_PATH);
  if (existsSync(file)) return file;
  const parent = dirname(folder);
  const isTop = parent === folder || existsSync(join(folder, "package.json")) || existsSync(join(folder, ".git"));
  return isTop || statSync(parent).mode & STICKY_BIT ? null : findFile(parent);
}
