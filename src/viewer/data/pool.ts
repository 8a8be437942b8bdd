// Stores long texts and marked objects once. An array of one number names a place in the pool, and every real array
// starts with null, so no content can pass for a reference.
import { isRecord, type Json } from "../../trace/json.js";

const MIN_POOLED_LENGTH = 48;

export class Pool {
  readonly values: Json[] = [];
  /** Roughly what has been packed, in characters. */
  size = 0;
  readonly #places = { text: new Map<string, number>(), object: new Map<string, number>() };

  /** The objects in `whole` are pooled as they are. */
  pack(value: unknown, whole: ReadonlySet<unknown>): Json {
    if (typeof value === "string" && value.length >= MIN_POOLED_LENGTH) return this.#share("text", value, value);
    if (whole.has(value)) return this.#share("object", JSON.stringify(value), value as Json);
    this.size += typeof value === "string" ? value.length + 16 : 16;
    if (Array.isArray(value)) return [null, ...Array.from(value, (item) => this.pack(item ?? null, whole))];
    return isRecord(value) ? mapValues(value, (inner) => this.pack(inner, whole)) : (value as Json);
  }

  #share(kind: "text" | "object", key: string, value: Json): Json {
    const known = this.#places[kind].get(key);
    if (known !== undefined) return [known];
    this.size += key.length;
    this.#places[kind].set(key, this.values.length);
    return [this.values.push(value) - 1];
  }
}

export function unpack(value: Json, pool: Json[]): Json {
  if (!Array.isArray(value)) return isRecord(value) ? mapValues(value, (inner) => unpack(inner as Json, pool)) : value;
  return typeof value[0] === "number" ? (pool[value[0]] as Json) : value.slice(1).map((item) => unpack(item, pool));
}

function mapValues(record: object, change: (value: unknown) => Json): Json {
  // Spreading keeps the object's shape, which is several times faster than building it, and keeps a "__proto__" key.
  const copy: Record<string, unknown> = { ...record };
  for (const key in copy) copy[key] = change(copy[key]);
  return copy as Json;
}
