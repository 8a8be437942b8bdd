// The settings that every example uses: the project's own, or scripted models where its key is not set.
import { fileURLToPath } from "node:url";
import { loadSettings, resolveModel } from "decision-tracer";
import { exampleModels, startScriptedGateway } from "decision-tracer/testing";

export const workspace = fileURLToPath(new URL("workspace", import.meta.url));

export async function exampleSettings() {
  const config = loadSettings();
  const { api_key_env } = resolveModel(config);
  if (api_key_env === "" || process.env[api_key_env]) return { config, close() {} };

  console.error(`${api_key_env} is not set, so this example uses scripted models, not real ones.\n`);
  const gateway = await startScriptedGateway({ models: exampleModels });
  const { tracing, harness, root } = config;
  return { config: { ...gateway.settings(), tracing, harness, root }, close: gateway.close };
}
