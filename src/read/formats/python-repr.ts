import { parseJson } from "../../trace/json.js";

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };
const WORDS: Record<string, string> = { True: "true", False: "false", None: "null", "(": "[", ")": "]", ",)": "]" };
const ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|.)/gs;

/** JSON text for what Python's `str()` made of a dict. Any other text comes back as it is. */
export function reprToJson(text: string): string {
  if (!text.startsWith("{'")) return text;
  const token = /['"()]|,\)|True|False|None/g;
  let json = "";
  let done = 0;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    json += text.slice(done, match.index) + (WORDS[match[0]] ?? "");
    if (!WORDS[match[0]]) {
      const { value, end } = pythonString(text, match.index);
      json += JSON.stringify(value);
      token.lastIndex = end;
    }
    done = token.lastIndex;
  }
  json += text.slice(done);
  return parseJson(json) === undefined ? text : json;
}

/** The text of a `ToolMessage` that was logged with `str()`. Any other text comes back as it is. */
export function toolMessageText(text: string): string {
  if (!/^content=['"]/.test(text)) return text;
  const { value, end } = pythonString(text, "content=".length);
  return text.includes(" tool_call_id=", end) ? value : text;
}

function pythonString(text: string, open: number): { value: string; end: number } {
  let close = open + 1;
  while (close < text.length && text[close] !== text[open]) close += text[close] === "\\" ? 2 : 1;
  const value = text
    .slice(open + 1, close)
    .replace(ESCAPE, (whole, code: string) =>
      code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? whole),
    );
  return { value, end: close + 1 };
}
