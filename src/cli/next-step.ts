import type { Command } from "commander";
import { commandLine } from "../analysis/wording/shell.js";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { configArguments, type TraceOptions } from "./options.js";

/** npm puts the command on the PATH only for what it runs, so the user's shell may not find a suggested one. */
export function npxAdvice(): string[] {
  return process.env.npm_command ? ["Put npx before each decision-tracer command that you copy."] : [];
}

/** The error, with the commands that its fix suggests pointed at the user's own traces, run and settings. */
export function withOwnArguments(error: unknown, command: Command): unknown {
  const own = DecisionTracerError.find(error);
  if (!own) return error;
  const traces: string[] = command.registeredArguments[0]?.name() === "traces" ? (command.processedArgs[0] ?? []) : [];
  const { run } = command.opts<TraceOptions>();
  const fix = own.fix.replace(/decision-tracer (explain|list|doctor|init|run)\b/g, (_, name: string) =>
    commandLine(
      name,
      ...(name === "explain" || name === "list" ? traces : []),
      ...(name === "explain" && run?.length === 1 ? ["--run", run.join(",")] : []),
      ...configArguments(command),
    ),
  );
  return new DecisionTracerError({ code: own.code, kind: own.kind, problem: own.problem, fix });
}
