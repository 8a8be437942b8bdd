import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { nearest } from "../errors/nearest.js";
import { type Candidate, SETTINGS_PATH, type Settings } from "./settings.js";

/** A candidate with everything needed to call it but the key's value. */
export interface ResolvedModel extends Candidate {
  key: string;
  base_url: string;
  /** Empty where no key is to be sent. */
  api_key_env: string;
  timeout_seconds: number;
}

/** Takes `default`, a candidate's key, or the id of a model that the settings name. */
export function resolveModel(settings: Settings, modelKey = "default"): ResolvedModel {
  const { api, models } = settings;
  const name = modelKey === "default" ? (models.default ?? modelKey) : modelKey;
  const all = [...models.candidates];
  const [key, candidate] =
    all.find(([other]) => other === name) ??
    all.find(([, { id }]) => id === name) ??
    (name === models.default ? ["default", { id: name } as Candidate] : unknownModel(settings, modelKey));
  const base_url = candidate.base_url ?? api.base_url;
  // A key goes only to the host it was set for.
  const inherited = new URL(base_url).origin === new URL(api.base_url).origin ? api.api_key_env : "";
  return {
    ...candidate,
    key,
    base_url,
    api_key_env: candidate.api_key_env ?? inherited,
    timeout_seconds: api.timeout_seconds,
  };
}

/** Every environment variable that the settings name as holding a key. */
export function keyVariables({ api, models }: Settings): string[] {
  const names = [api.api_key_env, ...[...models.candidates.values()].map(({ api_key_env }) => api_key_env ?? "")];
  return [...new Set(names)].filter((name) => name !== "");
}

function unknownModel({ file, models }: Settings, modelKey: string): never {
  if (file === null && models.candidates.size === 0) {
    throw new DecisionTracerError({
      code: "no_settings",
      problem: `There is no ${SETTINGS_PATH} in this project, so no model is known.`,
      fix: "Create it with: decision-tracer init",
    });
  }
  const known = [...(models.default === null ? [] : ["default"]), ...models.candidates.keys()];
  if (known.length === 0) {
    const fix = 'Write [models], and below it the id of one, such as: default = "gpt-4o"';
    throw new DecisionTracerError({
      code: "unknown_model_key",
      problem: `${file ?? "The settings"} names no model.`,
      fix,
    });
  }
  const choices = `Did you mean ${nearest(modelKey, known)[0]}? Known keys: ${known.join(", ")}. `;
  throw new DecisionTracerError({
    code: "unknown_model_key",
    problem: `${file ?? "The settings"} has no model "${modelKey}".`,
    fix: `${choices}${modelKey === "default" ? "Set default under [models]." : "Add others under [models.candidates]."}`,
  });
}
