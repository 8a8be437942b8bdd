import { type Command, InvalidArgumentError } from "commander";
import { RUN_STATUSES, type RunStatus } from "../trace/events.js";
import { commaList } from "./options.js";
import { settingsOf } from "./traces.js";

const SECONDS: Record<string, number> = { m: 60, h: 3600, d: 86_400 };

/** The options that make a `RunFilter`. */
export function addFilterOptions(command: Command): Command {
  return command
    .option("--model <key>", "only runs of this model: a key from the settings, or part of an id")
    .option("--status <list>", `only these: ${RUN_STATUSES.join(", ")}`, statuses)
    .option("--tool <name>", "only runs that chose this tool")
    .option("--tag <tag>", "only runs with this tag")
    .option("--task-id <id>", "only runs of this task")
    .option("--text <text>", "only runs that mention this")
    .option("--since <time>", "only runs since a date, or within 30m, 12h, 7d", since)
    .hook("preAction", modelKeyToId);
}

/** A key that is part of its own id, such as `gpt`, finds its runs as it is, and those of like models too. */
function modelKeyToId(command: Command): void {
  const key: string | undefined = command.getOptionValue("model");
  const id = key === undefined ? undefined : settingsOf(command).models.candidates.get(key)?.id;
  if (key && id && !id.includes(key)) command.setOptionValue("model", id);
}

function statuses(text: string): RunStatus[] {
  const names = commaList(text) as RunStatus[];
  if (names.every((name) => RUN_STATUSES.includes(name))) return names;
  throw new InvalidArgumentError(`The statuses are ${RUN_STATUSES.join(", ")}.`);
}

function since(text: string): number {
  const [, amount, unit = ""] = /^(\d+)([mhd])$/.exec(text) ?? [];
  if (amount) return Date.now() / 1000 - Number(amount) * (SECONDS[unit] ?? 0);
  // A bare date would be read as UTC, though the list shows local time.
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (Number.isNaN(time))
    throw new InvalidArgumentError("Write a date such as 2026-03-14, or an age such as 30m, 12h or 7d.");
  return time / 1000;
}
