// Diagnose a null-pointer error from a log and a source file.
import { explainRun, formatChain, runTask } from "decision-tracer";
import { exampleSettings, workspace } from "./settings.mjs";

const { config, close } = await exampleSettings();
const task = "Read logs/error.log, then the source file it points to, and explain the error.";
const run = await runTask(task, { config, root: workspace });

console.log(formatChain(await explainRun(run, { settings: config })));
await close();
