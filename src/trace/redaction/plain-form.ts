/** What an object stands for: a list, named fields, another value, or only a word on what it was. */
type PlainForm =
  { items: unknown[] } | { fields: Record<string, unknown>; keys: string[] } | { value: unknown } | { marker: string };

/** Goes by tag, since objects from another realm fail `instanceof`. Throws where the object does. */
export function plainForm(value: object): PlainForm {
  if (Array.isArray(value)) return { items: value };
  const fields = value as Record<string, unknown>;
  const tag = Object.prototype.toString.call(value);
  if (tag === "[object Object]" && typeof fields.toJSON !== "function") return { fields, keys: Object.keys(value) };
  const type = tag.slice("[object ".length, -1);
  if (ArrayBuffer.isView(value) || type.endsWith("ArrayBuffer")) {
    return { marker: `${value.constructor.name}, ${fields.byteLength} bytes` };
  }
  switch (type) {
    case "Error":
    case "DOMException":
      return { fields, keys: [...new Set(["name", "message", ...Object.keys(value), "cause", "errors"])] };
    case "Map":
    case "Headers":
    case "URLSearchParams":
      return entriesForm([...(value as Map<unknown, unknown>)]);
    case "Set":
      return { items: [...(value as Set<unknown>)] };
    case "RegExp":
      return { value: String(value) };
    case "String":
    case "Number":
    case "Boolean":
    case "BigInt":
      return { value: value.valueOf() };
    case "Blob":
    case "File":
      return { marker: `${type}, ${fields.size} bytes` };
    case "Promise":
    case "WeakMap":
    case "WeakSet":
    case "WeakRef":
    case "Generator":
    case "AsyncGenerator":
    case "ReadableStream":
      return { marker: type };
  }
  const json: unknown = typeof fields.toJSON === "function" ? fields.toJSON() : value;
  return json === value ? { fields, keys: Object.keys(value) } : { value: json };
}

function entriesForm(entries: [unknown, unknown][]): PlainForm {
  if (!entries.every(([key]) => typeof key === "string")) return { items: entries };
  const fields = Object.fromEntries(entries);
  const keys = Object.keys(fields);
  return keys.length === entries.length ? { fields, keys } : { items: entries };
}
