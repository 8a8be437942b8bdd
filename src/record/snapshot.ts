// Messages are changed in place after they are sent. A snapshot copies the containers and shares the strings,
// and a string compared with itself costs nothing, so checking a long history for changes stays cheap.

const MAX_DEPTH = 100;

/** A structural copy. A value that cannot be copied, such as a cycle, is returned itself. */
export function snapshot<Value>(value: Value): Value {
  try {
    return copy(value, 0) as Value;
  } catch {
    return value;
  }
}

/** Whether two values hold the same data, with keys in the same order. */
export function same(a: unknown, b: unknown, depth = 0): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null || depth > MAX_DEPTH) return false;
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) if (!same(a[i], b[i], depth + 1)) return false;
    return true;
  }
  if (!isPlain(a) || !isPlain(b)) return false;
  const others = Object.keys(b);
  let count = 0;
  for (const key in a) if (key !== others[count++] || !same(a[key], b[key], depth + 1)) return false;
  return count === others.length;
}

function copy(value: unknown, depth: number): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_DEPTH) throw new RangeError("too deep");
  if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
  if (!isPlain(value)) return value;
  const result = { ...value };
  for (const key in result) if (typeof result[key] === "object") result[key] = copy(result[key], depth + 1);
  return result;
}

/** By the length of its prototype chain, which also holds for an object from another realm. */
function isPlain(value: object): value is Record<string, unknown> {
  if (value.constructor === Object) return true;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
