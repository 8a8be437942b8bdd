// Choose between two databases from requirement files.
import { explainRun, formatChain, runTask } from "decision-tracer";
import { exampleSettings, workspace } from "./settings.mjs";

const { config, close } = await exampleSettings();
const task = "Read the files in requirements/ and choose between PostgreSQL and MongoDB.";
const run = await runTask(task, { config, root: workspace });

console.log(formatChain(await explainRun(run, { settings: config })));
await close();
