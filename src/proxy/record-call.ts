import type { IncomingHttpHeaders } from "node:http";
import type { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";
import { failure, tooLarge } from "../gateway/failure/failure.js";
import { MAX_REPLY_BYTES, type ReadResult, ReplyReader } from "../gateway/reply/reply-reader.js";
import { readCall } from "./fold/call.js";
import type { Conversations } from "./fold/conversations.js";
import { MAX_BODY_BYTES } from "./http/admit.js";
import { decode, isEncoded } from "./http/decode.js";
import { RUN_HEADER } from "./http/destination.js";
import type { Listener, Relayed } from "./http/relay.js";

/** Records one chat call as it goes by. A fault in that is told to `onMissed`, and never reaches the client. */
export function recordCall(
  conversations: Conversations,
  { target, body, secrets }: Relayed,
  given: IncomingHttpHeaders,
  onMissed: (why: string) => void,
): Listener {
  let unread: Buffer | undefined = body;
  let record: ((result: ReadResult) => void) | undefined;
  let reader: ReplyReader | undefined;
  /** A server that compresses though asked not to is read at the end, so that the record never lags the client. */
  let packed: { encoding: unknown; chunks: Buffer[]; size: number } | undefined;

  function guarded<Args extends unknown[]>(work: (...args: Args) => void): (...args: Args) => void {
    return (...args) => {
      try {
        begin();
        work(...args);
      } catch (error) {
        onMissed(`A call was passed on, but recording it failed: ${messageOf(error)}`);
      }
    };
  }

  function begin(): void {
    if (!unread) return;
    const bytes = unread;
    unread = undefined;
    const call = readCall(decode(bytes, given["content-encoding"], MAX_BODY_BYTES), {
      label: given[RUN_HEADER] ? Buffer.from(String(given[RUN_HEADER]), "latin1").toString() : undefined,
      isRepeat: Number(given["x-stainless-retry-count"]) > 0,
      secrets,
    });
    if (typeof call === "string") {
      onMissed(`A call was passed on, but not recorded: ${call}.`);
      return;
    }
    target.model.id = call.request.model ?? target.model.id;
    record = conversations.begin(call);
  }

  function finish(broken?: DecisionTracerError): void {
    const end = record;
    record = undefined;
    if (!end) return;
    const error = unpack() ?? broken;
    if (reader) end(reader.end(error));
    else if (error) end({ reply: null, error });
  }

  function unpack(): DecisionTracerError | undefined {
    if (!packed) return undefined;
    if (packed.size > MAX_REPLY_BYTES) return tooLarge(target, MAX_REPLY_BYTES);
    try {
      reader?.push(decode(Buffer.concat(packed.chunks), packed.encoding, MAX_REPLY_BYTES));
      return undefined;
    } catch (error) {
      const problem = `The reply was passed on, but could not be decompressed for the trace (${messageOf(error)}).`;
      return failure("bad_reply", problem, "Have the server send gzip, deflate, br or no compression.");
    }
  }

  // The request is recorded while the model works on it.
  setImmediate(guarded(() => {}));
  return {
    head: guarded((status, { "content-encoding": encoding }) => {
      reader = new ReplyReader({ target, status });
      if (isEncoded(encoding)) packed = { encoding, chunks: [], size: 0 };
    }),
    data: guarded((bytes) => {
      if (packed) {
        packed.size += bytes.length;
        if (packed.size <= MAX_REPLY_BYTES) packed.chunks.push(bytes);
        return;
      }
      reader?.push(bytes);
      // A client goes on at `[DONE]`, without waiting for the response to end.
      if (reader?.done) finish();
    }),
    end: guarded(finish),
  };
}
