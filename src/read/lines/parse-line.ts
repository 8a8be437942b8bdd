import { isUtf8 } from "node:buffer";
import { isRecord, type JsonObject, parseJson } from "../../trace/json.js";
import { excessOf } from "../../trace/json-limits.js";
import { LINE_START } from "./glued.js";
import { type Line, MAX_LINE_BYTES } from "./line.js";

export interface Parsed {
  /** The object as it stands in the file, without the white space around it. */
  text: string;
  record: JsonObject;
}

interface ParsedLine {
  /** One object, but for a line that was glued to another. */
  objects: Parsed[];
  problem: string | null;
}

/** Each try parses much of the line, so a line full of false starts must not get one for each. */
const MAX_TRIES = 8;

/** Parses a line, and recovers the whole lines that were appended to one which had lost its end. */
export function parseLine({ bytes, start, end, tooLong }: Line): ParsedLine {
  if (tooLong) return { objects: [], problem: `The line is longer than the limit of ${MAX_LINE_BYTES / 2 ** 20} MB.` };
  const line = bytes.subarray(start, end);
  const whole = parse(line);
  if (typeof whole !== "string") return { objects: whole ? [whole] : [], problem: null };

  const objects: Parsed[] = [];
  let rest = line;
  let at = rest.lastIndexOf(LINE_START);
  for (let tries = 0; at >= 0 && tries < MAX_TRIES; tries++) {
    const tail = parse(rest.subarray(at));
    if (tail && typeof tail !== "string" && "event" in tail.record && "payload" in tail.record) {
      objects.unshift(tail);
      rest = rest.subarray(0, at);
    }
    at = at === 0 ? -1 : rest.lastIndexOf(LINE_START, at - 1);
  }
  if (objects.length === 0) return { objects, problem: whole };
  const first = parse(rest);
  if (typeof first !== "string") return { objects: first ? [first, ...objects] : objects, problem: null };
  return { objects, problem: "The line was cut off. The event that was appended to it has been read." };
}

/** The object, why there is none, or null for white space. */
function parse(bytes: Buffer): Parsed | string | null {
  // trim() also takes off a byte order mark.
  const text = bytes.toString().trim();
  if (text === "") return null;
  const record = parseJson(text);
  if (record === undefined) return whyNotJson(text);
  if (!isRecord(record)) return "The line is not a JSON object.";
  return isUtf8(bytes) ? { text, record } : "The line is not UTF-8. Save the file as UTF-8.";
}

function whyNotJson(text: string): string {
  const excess = excessOf(text);
  if (excess) return `The line ${excess}.`;
  return /": (?:NaN|-?Infinity)[,}]/.test(text)
    ? "The line has NaN or Infinity, which JSON does not allow. Write null in its place."
    : "The line is cut off or is not JSON.";
}
