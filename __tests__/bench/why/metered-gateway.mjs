import { startScriptedGateway } from "../../../dist/testing/index.js";
import { completionOf } from "../../../dist/testing/scripted-reply.js";

/** A loopback gateway that answers with the script it was last given, and counts what that script is asked. */
export async function startMeteredGateway() {
  let script;
  let spent;

  function answer(request) {
    // Nothing reads this log, and at 2,000 lines it would fill the memory.
    gateway.requests.length = 0;
    const completions = Array.from({ length: request.n ?? 1 }, () => completionOf(script(request), request));
    const [first] = completions;
    spent.samples += completions.length;
    spent.tokens += completions.length * first.usage.prompt_tokens;
    spent.sharedTokens += first.usage.prompt_tokens;
    const choices = completions.map(({ choices: [choice] }, index) => ({ ...choice, index }));
    return { status: 200, body: { ...first, choices } };
  }

  const gateway = await startScriptedGateway({ models: { "scripted-planted": answer } });
  return {
    url: gateway.url,
    config: gateway.settings(),
    close: gateway.close,
    /** Returns the new count, which grows until the next call. */
    serve(next) {
      script = next;
      spent = { samples: 0, tokens: 0, sharedTokens: 0 };
      return spent;
    },
  };
}
