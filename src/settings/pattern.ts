import { badSetting, type Field, text } from "./table.js";

/** Forms that JavaScript accepts as plain letters, so that the pattern would hide nothing, without a word. */
const FOREIGN: [form: RegExp, problem: string, fix: string][] = [
  [/\\[aeghijlmoqyzACE-OQRTUVX-Z]/, "an escape that JavaScript lacks", "Write ^ for \\A, $ for \\Z, and \\s for \\h."],
  [/\[:\^?[a-z]+:\]/, "a POSIX class", "Write \\d for [[:digit:]], and [A-Za-z] for [[:alpha:]]."],
  [/^\/.+\/[gimsuy]*$/, "slashes around it", "Leave them out, or write \\/ where the first is part of the text."],
];
/** These mean something only under the `u` flag, which refuses such harmless escapes as `\@`. */
const UNICODE = /\\[pP]|\\u\{|[\u{10000}-\u{10ffff}]/u;

/** A regular expression for text to redact. */
export const pattern: Field<RegExp> = (value, place) => {
  const source = text(value, place);
  const unescaped = source.replaceAll("\\\\", "_");
  for (const [form, problem, fix] of FOREIGN) {
    if (form.test(unescaped)) throw badSetting(place, `holds a pattern with ${problem}`, fix);
  }
  try {
    return new RegExp(source, UNICODE.test(unescaped) ? "u" : "");
  } catch {
    const fix = "Write it in JavaScript syntax and single quotes, such as 'EMP-\\d{6}' or '\\p{Script=Han}+'.";
    throw badSetting(place, "holds a pattern that is not a regular expression", fix);
  }
};
