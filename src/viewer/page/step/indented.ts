import { parseJson } from "../../../trace/json.js";

const MAX_LENGTH = 100_000;

/** Indents JSON without parsing its values, which would round long numbers. */
export function indented(text: string): string {
  if (text.length > MAX_LENGTH || !/^\s*[[{]/.test(text) || parseJson(text) === undefined) return text;
  let depth = 0;
  const line = (): string => `\n${"  ".repeat(Math.min(depth, 20))}`;
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[[\]{},:]|\s+/g, (token) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (token === "{" || token === "[" || token === ",") return token + line();
    if (token === "}" || token === "]") return line() + token;
    // Python writes Chinese as escapes.
    if (token.startsWith('"') && token.includes("\\u")) return JSON.stringify(JSON.parse(token));
    return token === ":" ? ": " : token.trim();
  });
}
