// Parsers of option values. Each also takes what a Chinese keyboard types.
import { InvalidArgumentError } from "commander";

const SECONDS: Record<string, number> = { m: 60, h: 3600, d: 86_400, w: 604_800 };

/** Full-width digits, letters and marks as their plain forms. */
export function plain(text: string): string {
  return text.normalize("NFKC").trim();
}

export function positiveInteger(text: string): number {
  const value = Number(plain(text));
  if (Number.isSafeInteger(value) && value >= 1) return value;
  throw new InvalidArgumentError("It must be a whole number from 1.");
}

export function numberFromZero(text: string): number {
  if (/^\d+(?:\.\d+)?$/.test(plain(text))) return Number(plain(text));
  throw new InvalidArgumentError("It must be a number from 0.");
}

export function portNumber(text: string): number {
  const digits = plain(text);
  if (/^\d+$/.test(digits) && Number(digits) <= 65_535) return Number(digits);
  throw new InvalidArgumentError("It must be a whole number from 0 to 65535.");
}

/** A list such as `claude, gpt`. */
export function commaList(text: string): string[] {
  const items = text
    .split(/[,，、]/)
    .map((item) => item.trim())
    .filter((item) => item !== "");
  if (items.length > 0) return items;
  throw new InvalidArgumentError("It must name at least one.");
}

/** For a list option: giving it again adds to the list, where commander would keep only the last. */
export function moreOf<Item>(parse: (text: string) => Item[]): (text: string, earlier?: Item[]) => Item[] {
  return (text, earlier = []) => [...new Set([...earlier, ...parse(text)])];
}

/** An age such as `7d`, or a date with or without a time, as Unix seconds. */
export function pastTime(text: string): number {
  const [, amount, unit = ""] = /^(\d+)([mhdw])$/.exec(plain(text)) ?? [];
  if (amount) return Date.now() / 1000 - Number(amount) * (SECONDS[unit] ?? 0);
  // A bare date would be read as UTC, though the list shows local time.
  const [, year, month = "", day = "", clock = "00:00"] =
    /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](.+))?$/.exec(plain(text)) ?? [];
  const date = `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
  const time = Date.parse(`${date}T${clock.replace(/^\d:/, "0$&")}`);
  // JavaScript reads the 31st of February as a day in March.
  if (!Number.isNaN(time) && new Date(date).getUTCDate() === Number(day)) return time / 1000;
  throw new InvalidArgumentError("Write a date such as 2026-03-14, or an age such as 30m, 12h or 7d.");
}
