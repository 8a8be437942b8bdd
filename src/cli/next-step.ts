import type { Command } from "commander";
import { commandLine } from "../analysis/wording/shell.js";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { configArguments } from "./options.js";

/** The error, with the commands that its fix suggests pointed at the user's own traces, run and settings. */
export function withOwnArguments(error: unknown, command: Command): unknown {
  const own = DecisionTracerError.find(error);
  if (!own) return error;
  const traces: string[] = command.registeredArguments[0]?.name() === "traces" ? (command.processedArgs[0] ?? []) : [];
  const { run } = command.opts<{ run?: string }>();
  const fix = own.fix.replace(/decision-tracer (explain|list|doctor|init|run)\b/g, (_, name: string) =>
    commandLine(
      name,
      ...(name === "explain" || name === "list" ? traces : []),
      ...(name === "explain" && run !== undefined ? ["--run", run] : []),
      ...configArguments(command),
    ),
  );
  return new DecisionTracerError({ code: own.code, kind: own.kind, problem: own.problem, fix });
}
