/** Returns a test for text that holds `source`, or matches it as a regular expression, in any case. */
export function textPattern(source: string): (text: string) => boolean {
  const pattern = regExpOf(source);
  const plain = source.toLowerCase();
  return (text) => text.toLowerCase().includes(plain) || pattern?.test(text) === true;
}

function regExpOf(source: string): RegExp | undefined {
  try {
    return new RegExp(source, "i");
  } catch {
    // Such as "C++", which can only be meant as text.
    return undefined;
  }
}

/** Without case, punctuation and spacing, by which two answers do not differ. */
export function plainText(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}
