/// <reference lib="es2024.string" />
import { escapeRegExp } from "../../trace/escape-reg-exp.js";
import { readChunks } from "./read-chunks.js";
import type { Entry } from "./workspace.js";

const CONTEXT = 150;
/** How much of an unfinished line waits for the next chunk: more than the longest query and its context. */
const MAX_CARRY = 1024;

interface LineMatch {
  line: number;
  excerpt: string;
}

/** The lines that hold `query`, in any case. A long line gives an excerpt around each match. */
export async function* matchingLines(file: Entry, query: string, signal: AbortSignal): AsyncGenerator<LineMatch> {
  const pattern = new RegExp(escapeRegExp(query), "gi");
  const decoder = new TextDecoder();
  let text = "";
  let line = 1;
  let from = 0;

  /** Reports the matches that start before `limit`, and drops the text up to there. */
  function* consume(limit: number): Generator<LineMatch> {
    let newline = text.indexOf("\n");
    const countLinesTo = (index: number): void => {
      for (; newline >= 0 && newline < index; newline = text.indexOf("\n", newline + 1)) line++;
    };
    pattern.lastIndex = from;
    for (let match = pattern.exec(text); match && match.index < limit; match = pattern.exec(text)) {
      countLinesTo(match.index);
      const lineStart = text.lastIndexOf("\n", match.index) + 1;
      const lineEnd = newline < 0 ? text.length : newline;
      const start = Math.max(lineStart, match.index - CONTEXT);
      const end = Math.min(lineEnd, pattern.lastIndex + CONTEXT);
      const excerpt = text.slice(start, end).trim().toWellFormed();
      yield { line, excerpt: `${start > lineStart ? "…" : ""}${excerpt}${end < lineEnd ? "…" : ""}` };
      from = Math.max(pattern.lastIndex, end - query.length + 1);
      pattern.lastIndex = from;
    }
    countLinesTo(limit);
    text = text.slice(limit);
    from = Math.max(0, from - limit);
  }

  for await (const chunk of readChunks(file, signal)) {
    text += decoder.decode(chunk, { stream: true });
    yield* consume(Math.max(text.lastIndexOf("\n") + 1, text.length - MAX_CARRY));
  }
  yield* consume(text.length);
}
