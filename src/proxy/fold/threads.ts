import { randomUUID } from "node:crypto";
import { type Call, digest, lastUserText } from "./call.js";
import type { Conversation } from "./conversation.js";
import { Recent } from "./recent.js";

const MAX_TURNS = 10_000;
const MAX_ALIKE = 16;

/** Gives the runs of one conversation one thread id. A turn is known by its question and its answer. */
export class Threads {
  readonly #byTurn = new Recent<string[]>(MAX_TURNS);

  remember({ thread, question, trail: { reply } }: Conversation): void {
    if (!reply) return;
    const turn = turnOf(question, reply.text);
    this.#byTurn.set(turn, [...(this.#byTurn.get(turn) ?? []), thread].slice(-MAX_ALIKE));
  }

  /** The thread that a call carries on, or a new one. */
  of(call: Call): string {
    const answer = call.texts[call.replyAt];
    if (answer === undefined) return randomUUID();
    return this.#byTurn.get(turnOf(lastUserText(call, call.replyAt), answer))?.pop() ?? randomUUID();
  }
}

function turnOf(question: string | undefined, answer: string): string {
  return digest(`${question}\n${answer.trim()}`);
}
