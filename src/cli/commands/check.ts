import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type Command, Option } from "commander";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import { checkBlocks } from "../../report/check-blocks.js";
import { toJunit } from "../../report/junit.js";
import { makeFolder } from "../../settings/make-folder.js";
import { hostAgent } from "../host-agent.js";
import { interruptSignal } from "../interrupt.js";
import {
  addBenchmarkOptions,
  addConcurrencyOption,
  addJsonOption,
  configArguments,
  configOf,
  examples,
} from "../options.js";
import { addMarkdownOption, type FormatOptions, printReport } from "../print-report.js";
import { progressLine } from "../progress.js";

interface Options extends FormatOptions {
  taskId?: string[];
  update?: boolean;
  add?: boolean;
  offline?: boolean;
  junit?: string;
  concurrency?: number;
}

export function define(command: Command): void {
  addBenchmarkOptions(command)
    .option("--update", "accept today's behaviour as the baseline")
    .addOption(new Option("--add", "accept it beside the paths accepted so far").implies({ update: true }))
    .option("--offline", "replay the recordings: no key, no network")
    .option("--junit <file>", "also write JUnit XML");
  addMarkdownOption(addJsonOption(addConcurrencyOption(command)));
  examples(command, "check --update", "check", "check --offline --junit check.xml");
  hostAgent(command).action(async (file: string | undefined, options: Options) => {
    const { checkBenchmarks } = await import("../../testing/check/check.js");
    const progress = progressLine();
    const result = await checkBenchmarks({
      ...options,
      file,
      tasks: options.taskId,
      config: configOf(command),
      signal: interruptSignal(),
      onTask: (_, done, total) => progress.show(`${done} of ${total} tasks`),
    }).finally(progress.clear);
    const only = options.taskId ? ["--task-id", options.taskId.join(",")] : [];
    await printReport(
      result,
      () => checkBlocks(result, [...(file ? [file] : []), ...only, ...configArguments(command)]),
      options,
    );
    if (options.junit) writeJunit(options.junit, toJunit(result));
    if (!result.passed) process.exitCode = result.tasks.some(({ problem }) => problem?.kind === "input") ? 2 : 1;
  });
}

function writeJunit(file: string, xml: string): void {
  try {
    makeFolder(dirname(file));
    writeFileSync(file, xml);
  } catch (cause) {
    const problem = `Cannot write ${file} (${messageOf(cause)}).`;
    throw new DecisionTracerError({
      code: "bad_option",
      problem,
      fix: "Give --junit a file, such as check.xml.",
      cause,
    });
  }
}
