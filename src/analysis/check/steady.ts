// Takes out of a run what differs between two runs that behave alike.
import { escapeRegExp } from "../../trace/escape-reg-exp.js";
import { isRecord, type Json } from "../../trace/json.js";
import type { Run } from "../../trace/run.js";

export interface SteadyOptions {
  /** This machine's folders, each with the name that stands for it. */
  places?: [folder: string, name: string][];
  /** Arguments to leave out: `name`, `tool.name`, `tool.*` or `*`. */
  ignoreArguments?: string[];
}

export interface Steady {
  text(text: string): string;
  arguments(tool: string, given: Json): Json;
}

const TIME = /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?/g;
const ID =
  /(?<![a-z\d])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{24,64}|(?:call|toolu)_[a-z\d]{16,})(?![a-z\d])/gi;
const PROSE_NAME =
  /(?:^|_)(?:q|query|question|reason|reasoning|thought|explanation|summary|description|text|content|message|body|comment|note|prompt)$/i;
const PLACE_NAME = /(?:path|file|filename|dir|directory|folder|url)s?$/i;
const PROSE = /\S\s+\S+\s+\S|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{8}|[，。？！]/u;
const DAY_SECONDS = 86_400;

export function steadyFor(run: Run, { places = [], ignoreArguments = [] }: SteadyOptions = {}): Steady {
  const started = run.started_at;
  const folders = places
    .filter(([folder]) => folder.length > 3)
    .sort(([a], [b]) => b.length - a.length)
    .map(([folder, name]) => {
      const source = folder.split(/[\\/]/).map(escapeRegExp).join("[\\\\/]");
      return { name, pattern: new RegExp(`(?<![\\w.>-])${source}(?![\\w-])`, "g") };
    });
  const days = started === null ? [] : daysOf(new Date(started * 1000));
  // What the task itself states is the same in every run, and choosing it is behaviour.
  const unlessStated = (name: string) => (found: string) => (run.task?.includes(found) ? found : name);

  function text(given: string): string {
    let result = given.replace(/\r\n?/g, "\n");
    for (const { pattern, name } of folders) result = result.replace(pattern, name);
    result = result.replace(TIME, unlessStated("<time>")).replace(ID, unlessStated("<id>"));
    return days.reduce((all, day) => all.replaceAll(day, unlessStated("<today>")), result);
  }

  function value(name: string, given: Json): Json {
    if (Array.isArray(given)) return given.map((item) => value(name, item));
    if (isRecord(given)) return Object.fromEntries(Object.entries(given).map(([key, v]) => [text(key), value(key, v)]));
    if (typeof given === "number") {
      const isNow = started !== null && [given, given / 1000].some((time) => Math.abs(time - started) < DAY_SECONDS);
      return isNow ? "<time>" : given;
    }
    if (typeof given !== "string") return given;
    const steady = text(given);
    if (PLACE_NAME.test(name)) return steady.replace(/^\.\/(?=.)/, "");
    return PROSE_NAME.test(name) || PROSE.test(steady) ? "<text>" : steady;
  }

  return {
    text,
    arguments(tool, given) {
      const isIgnored = (name: string): boolean =>
        [name, `${tool}.${name}`].some((one) => ignoreArguments.includes(one));
      if (isIgnored("*")) return {};
      const kept = isRecord(given)
        ? Object.fromEntries(Object.entries(given).filter(([key]) => !isIgnored(key)))
        : given;
      return value("", kept);
    },
  };
}

/** The date in UTC and on the local clock. */
function daysOf(date: Date): string[] {
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return [date, local].map((day) => day.toISOString().slice(0, 10));
}
