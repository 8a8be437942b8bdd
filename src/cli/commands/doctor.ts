import type { Command } from "commander";
import { doctor } from "../../gateway/doctor/doctor.js";
import { renderDoctor } from "../../report/doctor.js";
import { addJsonOption, configOf, examples } from "../options.js";
import { printResult } from "../print-report.js";
import { commaList, moreOf } from "../values.js";

export function define(command: Command): void {
  command
    .option("--model <keys>", "only these models from the settings (default: all)", moreOf(commaList))
    .option("--tool-call", "have each model call a tool; this spends tokens");
  examples(addJsonOption(command), "doctor", "doctor --model claude --tool-call");
  command.action(async ({ model, toolCall, json }: { model?: string[]; toolCall?: boolean; json?: boolean }) => {
    const report = await doctor({ config: configOf(command), models: model, toolCall });
    await printResult(report, renderDoctor, { json });
    if (!report.ok) process.exitCode = 1;
  });
}
