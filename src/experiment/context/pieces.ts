import { contextOf, type RunContext } from "../../analysis/context/passages.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { ChatRequest } from "../../trace/chat.js";
import type { FoundPiece } from "../../trace/finding.js";
import { expandRanges } from "../../trace/ranges.js";
import type { DecisionStep, Run } from "../../trace/run.js";
import { likenessTo } from "./likeness.js";
import { sentencesIn, type TextSpan } from "./sentences.js";
import { mapTexts, type TextPlace } from "./texts.js";

/** A sentence of the context, with every place where it or the model's quotation of it stands. */
export interface Piece {
  found: FoundPiece;
  /** `slot` counts the request's texts in the order of `mapTexts`. */
  spans: (TextSpan & { slot: number })[];
}

const MAX_PIECES = 100_000;
/** Own words this much like an earlier sentence repeat it, and are taken out with it. */
const QUOTES = 0.85;
const RESEMBLES = 0.35;
const MIN_QUOTE_LENGTH = 12;
const FILLERS = ["", "[…]"];

/** The parts of `request` that an experiment can take out. Its messages must be the step's, in the same order. */
export function piecesOf(run: Run, step: DecisionStep, request: ChatRequest): Piece[] {
  const context = contextOf(run);
  const ids = expandRanges(step.request?.messages ?? []);
  const byText = new Map<string, Piece>();
  let slot = 0;
  mapTexts(request, (whole, place) => {
    for (const span of sentencesIn(whole)) {
      const raw = whole.slice(span.start, span.end);
      const text = raw
        .replace(/(?:\\n)+$/, "")
        .trim()
        .replace(/^("(?:.*["\d]|.*: ?\w+)),$/s, "$1");
      const start = span.start + raw.indexOf(text);
      const piece = byText.get(text) ?? { found: locate(context, ids, place, text, start), spans: [] };
      piece.spans.push({ ...span, slot });
      byText.set(text, piece);
    }
    slot++;
    return whole;
  });
  if (byText.size <= MAX_PIECES) return followQuotes([...byText.values()]);
  const problem = `The context has more than ${MAX_PIECES} sentences.`;
  throw new DecisionTracerError({ code: "too_large", problem, fix: "Choose an earlier step, or use whatif." });
}

/** The request without these pieces. Filler 0 closes each gap, and filler 1 marks it. */
export function withoutPieces(request: ChatRequest, pieces: Piece[], filler: 0 | 1): ChatRequest {
  const bySlot = new Map<number, TextSpan[]>();
  for (const span of pieces.flatMap(({ spans }) => spans)) {
    if (!bySlot.get(span.slot)?.push(span)) bySlot.set(span.slot, [span]);
  }
  let slot = 0;
  return mapTexts(request, (text) => {
    const spans = bySlot.get(slot++)?.sort((a, b) => a.start - b.start) ?? [];
    let kept = "";
    let at = 0;
    for (const [index, { start, end }] of spans.entries()) {
      kept += text.slice(at, Math.max(at, start));
      at = Math.max(at, end);
      if ((spans[index + 1]?.start ?? Number.POSITIVE_INFINITY) <= at) continue;
      // The gap keeps its line end, unless it is whole lines that are closed up.
      const ending = /(?:\s|\\n)*$/.exec(text.slice(Math.max(start, at - 20), at))?.[0] ?? "";
      const isClosed = filler === 0 && (!/\n/.test(ending) || kept === "" || kept.endsWith("\n"));
      if (!isClosed) kept += FILLERS[filler] + ending;
    }
    return kept + text.slice(at);
  });
}

function locate(
  { run, additions, passages }: RunContext,
  ids: number[],
  place: TextPlace,
  text: string,
  at: number,
): FoundPiece {
  if ("tool" in place)
    return {
      text,
      kind: "tool_description",
      step: null,
      tool: place.tool,
      message: null,
      start: at,
      end: at + text.length,
    };
  const start = (place.offset ?? 0) + at;
  let id = ids[place.message] ?? -1;
  // In a growing prompt, the text came with the message that first held it.
  for (let added = additions[id]; added && added.base !== null && start < added.offset; added = additions[id])
    id = added.base;
  const passage = passages[id]?.find(({ offset, text: whole }) => offset <= start && start < offset + whole.length);
  const step = passage ? passage.step : (run.messages[id]?.step ?? null);
  const source = step === null ? undefined : run.steps[step - 1];
  const tool = passage?.kind === "tool_result" && source?.type === "tool_call" ? source.tool : null;
  const message = place.offset === null ? null : place.message;
  return { text, kind: passage?.kind ?? "own_words", step, tool, message, start, end: start + text.length };
}

/** An agent's earlier turns repeat what it read. Left in, they would hide the sentence that it read. */
function followQuotes(pieces: Piece[]): Piece[] {
  if (!pieces.some(({ found }) => found.kind === "own_words")) return pieces;
  const likeness = likenessTo(pieces.map(({ found }) => found.text));
  return pieces.filter((piece, index) => {
    if (piece.found.kind !== "own_words") return true;
    const earlier = [...likeness(piece.found.text)].filter(
      ([other]) => other < index && pieces[other]?.found.kind !== "own_words",
    );
    const [best, score = 0] = earlier.sort((a, b) => b[1] - a[1])[0] ?? [];
    const source = best === undefined ? undefined : pieces[best];
    if (!source || score < RESEMBLES) return true;
    const isQuote = score >= QUOTES && Math.min(source.found.text.length, piece.found.text.length) >= MIN_QUOTE_LENGTH;
    if (isQuote) source.spans.push(...piece.spans);
    else piece.found.origin = source.found;
    return !isQuote;
  });
}
