import { resolve } from "node:path";
import { recordedTargets } from "../experiment/target.js";
import type { Settings } from "../settings/settings.js";
import { DEMO_TRACE, exampleModels } from "../testing/example-models.js";
import type { Run } from "../trace/run.js";

/** Runs `work` with the settings. For a run of the demo's scripted models, those are served and added as candidates. */
export async function withExperimentSettings<Result>(
  settings: Settings,
  run: Run,
  work: (settings: Settings) => Promise<Result>,
): Promise<Result> {
  const isDemo = run.scripted && Object.hasOwn(exampleModels, run.model ?? "");
  if (!isDemo || recordedTargets(settings, run.model).length > 0) return work(settings);
  const { startScriptedGateway } = await import("../testing/scripted-gateway.js");
  const gateway = await startScriptedGateway({ models: exampleModels });
  const scripted = Object.keys(exampleModels).map(
    (id) => [id, { id, base_url: gateway.url, api_key_env: "" }] as const,
  );
  const candidates = new Map([...settings.models.candidates, ...scripted]);
  // Scripted runs stay out of the trace of real ones.
  const tracing = { ...settings.tracing, trace_file: resolve(DEMO_TRACE) };
  return work({ ...settings, tracing, models: { ...settings.models, candidates } }).finally(gateway.close);
}
