// Runs the README's first snippet unchanged, with the settings pointed at a scripted gateway on loopback.
import { readFileSync, writeFileSync } from "node:fs";
import { exampleModels, startScriptedGateway } from "decision-tracer/testing";

const SETTINGS = "config/agent_settings.toml";
const apiKey = "readme-key-0123456789";
const models = { "claude-sonnet-4-20250514": exampleModels["scripted-thorough"] };
const gateway = await startScriptedGateway({ apiKey, models });
writeFileSync(SETTINGS, readFileSync(SETTINGS, "utf8").replace(/^base_url = .*/m, `base_url = "${gateway.url}"`));
process.env.TAOTOKEN_API_KEY = apiKey;

writeFileSync("snippet.mjs", /```(?:ts|js)\n(.*?)```/s.exec(readFileSync(process.argv[2], "utf8"))[1]);
await import("./snippet.mjs");
await gateway.close();
