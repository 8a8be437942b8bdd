import { escapeText } from "./escape.js";

/** One word for a POSIX shell. */
function shellQuote(word: string): string {
  return /^[\p{L}\p{N}_./][\p{L}\p{N}_./:@%+=,-]*$|^--?[\w-]+$/u.test(word)
    ? word
    : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A `decision-tracer` command that is safe to print and to paste. */
export function commandLine(...args: (string | number)[]): string {
  const words = args.map((arg) => shellQuote(escapeText(String(arg)).replaceAll("\n", "\\n")));
  return ["decision-tracer", ...words].join(" ");
}
