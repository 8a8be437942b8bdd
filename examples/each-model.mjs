// Give one task to each candidate model, and see which tools each used.
import { runTask, toolSequence } from "decision-tracer";
import { exampleSettings, workspace } from "./settings.mjs";

const { config, close } = await exampleSettings();
const task = "Read the files in requirements/ and choose between PostgreSQL and MongoDB.";

for (const model of config.models.candidates.keys()) {
  const run = await runTask(task, { config, model, root: workspace });
  console.log(`${model}: ${toolSequence(run).join(" > ") || "no tools"}`);
  console.log(`  ${run.final_output ?? run.error?.message}`);
}
await close();
