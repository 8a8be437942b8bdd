import type { IdRange } from "../../trace/events.js";
import type { DecisionStep, PooledMessage } from "../../trace/run.js";
import { inheritedText } from "../context/growing-prompts.js";
import { holds, positionOf, within } from "../context/id-ranges.js";
import type { Passage, RunContext } from "../context/passages.js";
import { isEcho } from "./echo.js";
import { indexPassages, type PassageSearch } from "./passage-index.js";
import type { MessageSource, UnknownSource } from "./source.js";

/** Searches what one decision saw. */
export interface SourceFinder {
  /** Where the value first stood in the conversation or, failing that, in the system prompt. */
  find(decision: DecisionStep, value: string): MessageSource | null;
  /** Why a value that is not found may have been there all the same; null where the context is whole. */
  gapIn(decision: DecisionStep): UnknownSource | null;
}

export function sourceFinder({ run, additions, passages }: RunContext): SourceFinder {
  const ids = Array.from(run.messages.keys());
  const grown = ids.filter((id) => (additions[id]?.base ?? null) !== null);
  const gaps = ids.filter((id) => gapOf(run.messages[id]) !== null);
  const inheritedBy = inheritedText(additions);
  let search: PassageSearch | undefined;

  /** The request's message that shows this much of message `id`'s text. */
  function shownIn(ranges: IdRange[], prompts: number[], id: number, length: number): number | undefined {
    return holds(ranges, id) ? id : prompts.find((prompt) => (inheritedBy(prompt).get(id) ?? -1) >= length);
  }

  return {
    find(decision, value) {
      search ??= indexPassages(systemLast(passages.flatMap((list) => list ?? [])));
      const ranges = decision.request?.messages ?? [];
      const prompts = [...within(grown, ranges)];
      const seen = ({ message, offset }: Passage): boolean => shownIn(ranges, prompts, message, offset) !== undefined;
      for (const [passage, span] of search(value, seen)) {
        const { kind, step, offset } = passage;
        const id = shownIn(ranges, prompts, passage.message, offset + span.end);
        if (id === undefined || isEcho(run, passage, value)) continue;
        return { kind, step, message: positionOf(ranges, id), start: offset + span.start, end: offset + span.end };
      }
      return null;
    },
    gapIn({ request }) {
      if (!request) return { kind: "unknown", because: "not_recorded" };
      const [id] = within(gaps, request.messages);
      const isCut = request.messages.some(([, last]) => last >= run.messages.length);
      const because = id === undefined ? isCut && "missing" : gapOf(run.messages[id]);
      return because ? { kind: "unknown", because } : null;
    },
  };
}

function systemLast(passages: Passage[]): Passage[] {
  return passages.sort((a, b) => Number(a.kind === "system") - Number(b.kind === "system"));
}

function gapOf(entry: PooledMessage | undefined): UnknownSource["because"] | null {
  if (!entry) return "missing";
  const { role, content } = entry.message;
  if (role === "assistant") return null;
  return entry.altered[0] ?? (Array.isArray(content) && content.some((part) => part?.type !== "text") ? "media" : null);
}
