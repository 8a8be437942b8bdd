export interface Unescaped {
  text: string;
  /** Where a place in `text` lies in the text as it was given. */
  origin(offset: number): number;
}

const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;

/** The text with one layer of JSON escapes read, or those that `pattern` finds; null where it has none. */
export function readEscapes(escaped: string, pattern = ESCAPE): Unescaped | null {
  const text = escaped.includes("\\") ? escaped.replace(pattern, (code) => JSON.parse(`"${code.slice(-6)}"`)) : escaped;
  if (text.length === escaped.length) return null;
  let origins: Uint32Array | undefined;
  return {
    text,
    origin(offset) {
      origins ??= originsIn(escaped, pattern, text.length);
      return origins[offset] as number;
    },
  };
}

function originsIn(escaped: string, pattern: RegExp, length: number): Uint32Array {
  const origins = new Uint32Array(length + 1);
  let [at, extra] = [0, 0];
  for (const { index, 0: code } of escaped.matchAll(pattern)) {
    for (; at + extra <= index; at++) origins[at] = at + extra;
    extra += code.length - 1;
  }
  for (; at <= length; at++) origins[at] = at + extra;
  return origins;
}
