export const REDACTED = "[redacted]";

/** A stretch of text to hide. */
export interface Span {
  start: number;
  end: number;
  /** Goes around the replacement, where that stands in for a JSON number. */
  quote?: string;
}

/**
 * One way in which a secret shows. A rule hangs on a character that is rare in ordinary text and looks around from
 * there, so that all rules share one scan that passes over nearly everything.
 */
export interface Rule {
  /** The characters at which the rule is tried. */
  anchors: string;
  /** A regular expression that must match right after the anchor. Where it fails, it must do so in bounded time. */
  cue: string;
  /** What to hide, given the cue's match, whose `index` is just past the anchor. */
  find(text: string, cue: RegExpExecArray): Span[];
}

/** Looking back: no word goes on here, though an escaped newline, `%20` or a terminal colour may end in a letter. */
export const WORD_START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrtbf]|\\u[\da-fA-F]{4}|%[\dA-F]{2}|\[[\d;]{1,12}m)`;

/** The place of the next match of a global pattern, or the end of the text. */
export function nextIndex(pattern: RegExp, text: string, from: number): number {
  return matchAt(pattern, text, from)?.index ?? text.length;
}

export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** The span of `value`, with which the match ends. */
export function tailOf(match: RegExpExecArray, value: string): Span {
  const end = match.index + match[0].length;
  return { start: end - value.length, end };
}
