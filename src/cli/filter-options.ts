import { type Command, InvalidArgumentError } from "commander";
import type { Settings } from "../settings/settings.js";
import { RUN_STATUSES, type RunStatus } from "../trace/events.js";
import { settingsOf } from "./traces.js";
import { commaList, moreOf, pastTime, plain } from "./values.js";

/** The options that make a `RunFilter`. */
export function addFilterOptions(command: Command): Command {
  return command
    .option("--model <keys>", "only runs of these models: keys from the settings, or parts of ids", moreOf(commaList))
    .option("--status <list>", `only these: ${RUN_STATUSES.join(", ")}`, moreOf(statuses))
    .option("--tool <names>", "only runs that chose one of these tools", moreOf(labels))
    .option("--tag <tags>", "only runs with one of these tags", moreOf(labels))
    .option("--task-id <ids>", "only runs of these tasks", moreOf(labels))
    .option("--text <text>", "only runs that mention this", oneText)
    .option("--since <time>", "only runs since a date, or within 30m, 12h, 7d", pastTime)
    .hook("preAction", modelKeysToIds);
}

function modelKeysToIds(command: Command): void {
  const keys: string[] | undefined = command.getOptionValue("model");
  if (keys === undefined) return;
  const { models } = settingsOf(command);
  command.setOptionValue(
    "model",
    keys.map((key) => idPart(key, models)),
  );
}

/** A key that is part of its own id, such as `gpt`, finds its runs as it is, and those of like models too. */
function idPart(key: string, models: Settings["models"]): string {
  const name = key === "default" ? (models.default ?? key) : key;
  const id = models.candidates.get(name)?.id ?? name;
  return id.includes(key) ? key : id;
}

function statuses(text: string): RunStatus[] {
  const names = commaList(plain(text).toLowerCase()) as RunStatus[];
  if (names.every((name) => RUN_STATUSES.includes(name))) return names;
  throw new InvalidArgumentError(`The statuses are ${RUN_STATUSES.join(", ")}.`);
}

/** A label in a trace may itself hold a comma, so the whole text counts as one too. */
function labels(text: string): string[] {
  return [text, ...commaList(text)];
}

function oneText(text: string, earlier: string | undefined): string {
  if (earlier === undefined) return text;
  throw new InvalidArgumentError("Only one text is searched for, so give --text once.");
}
