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

/** A word, a symbol, or punctuation that is part of a value: as in C#, 5%, -5 and 1.5. */
const MEANINGFUL = /[\p{L}\p{M}\p{N}]+|(?![`|])\p{S}|%|(?<=\p{L})#|(?<![\p{L}\p{N}])-(?=\d)|(?<=\d)[.:/](?=\d)/gu;

/** Without case, width, punctuation and spacing, by which two answers do not differ. */
export function plainText(text: string): string {
  return text.normalize("NFKC").toLowerCase().match(MEANINGFUL)?.join(" ") ?? "";
}
