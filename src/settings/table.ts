import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { nearest } from "../errors/nearest.js";

export const BACKSLASH_FIX = "Put text with backslashes in single quotes, such as 'C:\\logs\\trace.jsonl'.";

/** Where a value stands, for messages. */
export interface Place {
  file: string;
  /** The table's name; empty at the top of the file. */
  table: string;
  key: string;
  /** The table that each of the file's keys belongs in. */
  homes?: Map<string, string>;
}

/** Checks one value and returns it in its final form. Messages never quote text, which could be a pasted key. */
export type Field<Value> = ((value: unknown, place: Place) => Value) & { keys?: string[] };

export function badSetting({ file, table, key }: Place, problem: string, fix: string): DecisionTracerError {
  const where = table ? `${key} in [${table}]` : key;
  return new DecisionTracerError({ code: "bad_settings", problem: `${file}: ${where} ${problem}.`, fix });
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function nameOf({ table, key }: Place): string {
  return table ? `${table}.${key}` : key;
}

/** A table with these keys, each optional, and no others. */
export function table<Shape>(fields: { [Key in keyof Shape]-?: Field<Shape[Key]> }): Field<Partial<Shape>> {
  const known = Object.keys(fields);
  const check: Field<Partial<Shape>> = (value, place) => {
    const name = nameOf(place);
    const homes = name === "" ? homesOf(fields) : place.homes;
    if (!isTable(value))
      throw badSetting(place, "must be a table", `Write [${name}] on a line, and its keys below it.`);
    const entries = Object.entries(value).map(([key, inner]) => {
      const here = { file: place.file, table: name, key, homes };
      if (known.includes(key)) return [key, fields[key as keyof Shape](inner, here)];
      const shown = { ...here, key: /^[^\d]{0,40}\d{0,4}$/.test(key) ? key : `${key.slice(0, 6)}…` };
      const home = homes?.get(key);
      const hint = home ? `Move it under [${home}].` : `Did you mean ${nearest(key, known)[0]}?`;
      throw badSetting(shown, "is not a setting", `${hint} Valid here: ${known.join(", ")}.`);
    });
    return Object.fromEntries(entries) as Partial<Shape>;
  };
  return Object.assign(check, { keys: known });
}

/** Only names of several words: a stray `model` is more likely a slip than the audit check of that name. */
function homesOf(tables: Record<string, Field<unknown>>): Map<string, string> {
  return new Map(
    Object.entries(tables).flatMap(([name, { keys = [] }]) =>
      keys.filter((key) => key.includes("_")).map((key) => [key, name] as const),
    ),
  );
}

export const text = textWithout(/[\b\f]/);
export const path = textWithout(/\p{Cc}/u);

/** In double quotes, TOML reads the `\t` of `logs\trace.jsonl` as a tab, and a pattern's `\b` as a backspace. */
function textWithout(escaped: RegExp): Field<string> {
  return (value, place) => {
    if (typeof value !== "string" || value.trim() === "")
      throw badSetting(place, "must be text in quotes, and not empty", `Write: ${place.key} = "…"`);
    if (!escaped.test(value)) return value.trim();
    throw badSetting(place, "holds a backslash that TOML reads as a control character", BACKSLASH_FIX);
  };
}

export const flag: Field<boolean> = (value, place) => {
  if (typeof value === "boolean") return value;
  const meant = /^(true|yes|on|1)$/i.test(String(value).trim());
  throw badSetting(place, "must be true or false, without quotes", `Write: ${place.key} = ${meant}`);
};

export function number(rule: { min: number; max?: number; whole?: boolean; example: number }): Field<number> {
  const { min, max = Number.MAX_SAFE_INTEGER, whole = false, example } = rule;
  const fits = (value: number): boolean => value >= min && value <= max && (!whole || Number.isInteger(value));
  return (value, place) => {
    if (typeof value === "number" && fits(value)) return value;
    const typed = Number.parseFloat(String(value));
    const range = rule.max === undefined ? `of at least ${min}` : `from ${min} to ${max}`;
    const problem = `must be a ${whole ? "whole " : ""}number ${range}, without quotes`;
    throw badSetting(place, problem, `Write: ${place.key} = ${fits(typed) ? typed : example}`);
  };
}

export function list<Item>(item: Field<Item>): Field<Item[]> {
  return (value, place) => {
    if (Array.isArray(value)) return value.map((inner) => item(inner, place));
    throw badSetting(place, "must be a list", `Write: ${place.key} = ['…', '…']`);
  };
}
