// Each request repeats the history, so whole requests would make a run's spans quadratic in its length.
import { type ChatMessage, contentText } from "../../trace/chat.js";
import { expandRanges } from "../../trace/ranges.js";
import { MISSING_MESSAGE } from "../../trace/request.js";
import type { RecordedRequest, Run } from "../../trace/run.js";

export interface ShownMessages {
  messages: ChatMessage[];
  leftOut: number;
}

/** How many characters of a span may be messages that an earlier span has shown. */
const MAX_REPEATED = 32_000;

/** Returns a function to call with each of the run's requests in turn. Every message is shown in some span. */
export function messageChooser(run: Run): (request: RecordedRequest) => ShownMessages {
  const shownSizes = new Map<number, number>();
  const messageOf = (id: number): ChatMessage => run.messages[id]?.message ?? MISSING_MESSAGE;

  /** A text prompt that grows is one message, whose start an earlier span has shown. */
  function newPart(id: number): ChatMessage {
    const message = messageOf(id);
    const base = run.messages[id]?.extends;
    if (!base || base.keep <= MAX_REPEATED || !shownSizes.has(base.id)) return message;
    const cut = base.keep - MAX_REPEATED;
    const content = `[the first ${cut} characters are in earlier spans]\n${contentText(message.content).slice(cut)}`;
    return { ...message, content };
  }

  return (request) => {
    const ids = expandRanges(request.messages);
    const chosen = ids.map((id) => (shownSizes.has(id) ? undefined : newPart(id)));
    let room = MAX_REPEATED;
    const repeat = (place: number): boolean => {
      const id = ids[place];
      if (id === undefined || chosen[place]) return true;
      const size = shownSizes.get(id) ?? 0;
      if (size > room) return false;
      room -= size;
      chosen[place] = messageOf(id);
      return true;
    };
    // The first two are usually the system prompt and the task. Then come the latest, without a gap.
    repeat(0);
    repeat(1);
    for (let place = ids.length - 1; place > 1 && repeat(place); ) place--;
    for (const id of ids) if (!shownSizes.has(id)) shownSizes.set(id, sizeOf(messageOf(id)));
    const messages = chosen.filter((message) => message !== undefined);
    return { messages, leftOut: ids.length - messages.length };
  };
}

/** A text that can never be repeated is not read: a growing prompt has a long one for every step. */
function sizeOf(message: ChatMessage): number {
  const { length } = contentText(message.content);
  return length > MAX_REPEATED ? length : JSON.stringify(message).length;
}
