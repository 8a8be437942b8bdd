/// <reference lib="es2024.string" />
import type { Alteration } from "../events.js";
import type { Json, JsonObject } from "../json.js";
import { payloadMarker, withoutDataUrls } from "./inline-data.js";
import { plainForm } from "./plain-form.js";
import { REDACTED, type Redactor } from "./redactor.js";
import { isSecretField, isSecretPair } from "./secret-field.js";

const MAX_DEPTH = 100;
/** How many values may be copied again through shared references, which can double with each level. */
const MAX_REPEATED_VALUES = 100_000;
const MAX_ARRAY_LENGTH = 10_000_000;

interface Walk {
  redactor: Redactor;
  marks: Set<Alteration>;
  ancestors: object[];
  seen: Set<object>;
  repeated: number;
}

/** Text that is fit to store: no secrets, inline images or lone surrogates. Notes in `marks` what changed. */
export function safeText(text: string, redactor: Redactor, marks: Set<Alteration>): string {
  const marked = withoutDataUrls(text);
  if (marked !== text) marks.add("marker");
  const hidden = redactor.text(marked);
  if (hidden !== marked) marks.add("redacted");
  if (hidden.isWellFormed()) return hidden;
  marks.add("marker");
  return hidden.toWellFormed();
}

/** A deep, redacted copy that JSON can hold. Never throws, and never changes `value`. */
export function safeJson(value: unknown, redactor: Redactor, marks: Set<Alteration>): Json {
  if (typeof value === "string") return safeText(value, redactor, marks);
  return copy(value, { redactor, marks, ancestors: [], seen: new Set(), repeated: 0 }) ?? null;
}

function copy(value: unknown, walk: Walk): Json | undefined {
  switch (typeof value) {
    case "string":
      return safeText(value, walk.redactor, walk.marks);
    case "number":
      return Number.isFinite(value) ? value : marker(String(value), walk);
    case "bigint":
      return marker(`BigInt ${value}`, walk);
    case "symbol":
      return marker(value.toString(), walk);
    case "function":
      return marker("function", walk);
    case "object":
      return value === null ? null : copyObject(value, walk);
    default:
      return value as boolean | undefined;
  }
}

function copyObject(value: object, walk: Walk): Json | undefined {
  const { ancestors, seen } = walk;
  const isRepeat = seen.has(value);
  if (isRepeat && ancestors.includes(value)) return marker("circular", walk);
  if (isRepeat && walk.repeated > MAX_REPEATED_VALUES) return marker("repeated", walk);
  if (ancestors.length >= MAX_DEPTH) return marker("nested too deeply", walk);
  seen.add(value);
  ancestors.push(value);
  try {
    const form = plainForm(value);
    if ("marker" in form) return marker(form.marker, walk);
    if ("value" in form) return copy(form.value, walk);
    if (isRepeat) walk.repeated += 1 + ("items" in form ? form.items : form.keys).length;
    return "items" in form ? copyItems(form.items, walk) : copyFields(form.fields, form.keys, walk);
  } catch {
    return marker("unreadable", walk);
  } finally {
    ancestors.pop();
  }
}

function copyItems(items: unknown[], walk: Walk): Json {
  const { length } = items;
  if (length > MAX_ARRAY_LENGTH) return marker(`array of ${length} items`, walk);
  const result: Json[] = [];
  for (let index = 0; index < length; index++) {
    try {
      const item = items[index];
      // A header as a [name, value] pair.
      const isSecret = index === 1 && length === 2 && isSecretPair(items[0], item);
      result.push(isSecret ? hidden(walk) : (copy(item, walk) ?? null));
    } catch {
      result.push(marker("unreadable", walk));
    }
  }
  return result;
}

function copyFields(fields: Record<string, unknown>, keys: string[], walk: Walk): JsonObject {
  const result: JsonObject = {};
  let renamed = 0;
  for (const key of keys) {
    const value = copyField(fields, key, walk);
    if (value === undefined) continue;
    let name = safeText(key, walk.redactor, walk.marks);
    // Two keys may be hidden alike, and neither value may be lost.
    if (name !== key) for (const base = name; Object.hasOwn(result, name); ) name = `${base} ${++renamed + 1}`;
    if (name !== "__proto__") result[name] = value;
    else Object.defineProperty(result, name, { value, enumerable: true, writable: true, configurable: true });
  }
  return result;
}

function copyField(fields: Record<string, unknown>, key: string, walk: Walk): Json | undefined {
  try {
    const value = fields[key];
    if (isSecretField(fields, key, value)) return hidden(walk);
    const payload = typeof value === "string" ? payloadMarker(fields, key, value) : undefined;
    return payload === undefined ? copy(value, walk) : marker(payload, walk);
  } catch {
    return marker("unreadable", walk);
  }
}

function hidden(walk: Walk): string {
  walk.marks.add("redacted");
  return REDACTED;
}

function marker(text: string, walk: Walk): string {
  walk.marks.add("marker");
  return safeText(`[${text}]`, walk.redactor, walk.marks);
}
