import type { CheckId, CheckLevel } from "./checklist.js";

/** US dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cached_input?: number;
}

export interface Candidate {
  id: string;
  temperature?: number;
  max_tokens?: number;
  /** More fields for the request body, such as `enable_thinking`. */
  extra_body?: Record<string, unknown>;
  price?: Price;
  base_url?: string;
  api_key_env?: string;
}

export interface TracingSettings {
  enabled: boolean;
  /** Absolute. */
  trace_file: string;
  include_prompts: boolean;
  include_tool_io: boolean;
  include_replies: boolean;
  redact_patterns: RegExp[];
  /** Absolute. */
  signing_key_file?: string;
}

/** The settings file with its defaults filled in, under the file's own key names. */
export interface Settings {
  /** Null where no file was found. */
  file: string | null;
  /** Where relative paths start. */
  root: string;
  /** An empty `api_key_env` is a server that needs no key. */
  api: { base_url: string; api_key_env: string; timeout_seconds: number };
  models: { default: string | null; candidates: Map<string, Candidate> };
  tracing: TracingSettings;
  harness: { max_steps: number; tool_timeout_seconds: number };
  /** The trusted key, and a level for each item of the checklist that is to differ from its default. */
  audit: { public_key_file?: string; levels: Partial<Record<CheckId, CheckLevel>> };
}

export interface SettingsOptions {
  /** The settings file, or settings already loaded. Default: `DECISION_TRACER_CONFIG`, else the project's. */
  config?: string | Settings;
}

/** How many model calls or runs are under way at once, unless the caller says. */
export const DEFAULT_CONCURRENCY = 4;

export const SETTINGS_PATH = "config/agent_settings.toml";
