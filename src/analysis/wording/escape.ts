// Text from users, models and tools passes through here before a terminal sees it.

const UNSAFE = /[^\P{Cc}\n]|[\u2028\u2029\p{Bidi_Control}\p{Cs}]/gu;

/** Keeps line ends. Control characters, and with them ANSI sequences, and bidi overrides become visible escapes. */
export function escapeText(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(UNSAFE, (character) => {
    if (character === "\t") return "    ";
    const hex = character.charCodeAt(0).toString(16);
    return hex.length <= 2 ? `\\x${hex.padStart(2, "0")}` : `\\u${hex.padStart(4, "0")}`;
  });
}

/** Escaped and on one line. */
export function escapeLine(text: string): string {
  return escapeText(text.replace(/[ \t\r\n]+/g, " ").trim());
}
