import type { Command } from "commander";
import { doctor } from "../../gateway/doctor/doctor.js";
import { renderDoctor } from "../../report/doctor.js";
import { addJsonOption, configOf, examples } from "../options.js";
import { printResult } from "../print-report.js";
import { commaList } from "../values.js";

export function define(command: Command): void {
  command
    .argument("[models...]", "candidates to check (default: all)")
    .option("--tool-call", "have each model call a tool; this spends tokens");
  examples(addJsonOption(command), "doctor", "doctor claude --tool-call");
  command.action(async (models: string[], { toolCall, json }: { toolCall?: boolean; json?: boolean }) => {
    const report = await doctor({ config: configOf(command), models: models.flatMap(commaList), toolCall });
    await printResult(report, renderDoctor, { json });
    if (!report.ok) process.exitCode = 1;
  });
}
