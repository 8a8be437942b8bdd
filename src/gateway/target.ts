import type { ResolvedModel } from "../settings/resolve-model.js";

/** Where a call goes, and with which key. Holds the key's value, so it is never stored or shown. */
export interface Target {
  model: Pick<ResolvedModel, "id" | "base_url" | "api_key_env" | "timeout_seconds">;
  url: URL;
  apiKey: string | null;
}
