// Read the settings file and report the default model.
import { explainRun, formatChain, runTask } from "decision-tracer";
import { exampleSettings } from "./settings.mjs";

const { config, close } = await exampleSettings();
const task = "Read config/agent_settings.toml and tell me which model is the default.";
const run = await runTask(task, { config });

console.log(formatChain(await explainRun(run, { settings: config })));
await close();
