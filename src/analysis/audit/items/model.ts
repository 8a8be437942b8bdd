import type { Run } from "../../../trace/run.js";
import type { Flag, Outcome } from "../types.js";
import { outcome, unseenSteps } from "./outcome.js";

const VENDOR = /^(?:(?:us|eu|apac|global)\.)?(?:anthropic|openai|meta|amazon|mistral|cohere|deepseek|qwen)\./;
const ROUTE = /(?:[-:@]latest|:(?:free|nitro|floor)|-v\d:\d)$/;
const DATE = /[-@](20\d\d-?[01]\d-?[0-3]\d|2\d[01]\d[0-3]\d|[01]\d-20\d\d|[01]\d-?[0-3]\d|2\d[01]\d|00\d)$/;

/** Did the gateway serve the model that was asked for? */
export function model(run: Run): Outcome {
  const isLog = run.source === "messages";
  const flags = new Map<string, Flag>();
  let unchecked = isLog ? "A message log does not record both the model asked for and the model served." : undefined;
  let compared = 0;
  for (const step of run.steps) {
    if (step.type !== "llm_decision" || step.error || !step.finished) continue;
    const [asked, served] = [isLog ? run.model : step.model, step.reply?.model];
    compared++;
    if (!asked || !served) unchecked ??= "The record does not name both the model asked for and the model served.";
    else if (!isSameModel(asked, served)) {
      const text = `The model asked for was ${asked}, and the one that answered was ${served}.`;
      if (!flags.has(text)) flags.set(text, { text, step: step.step });
    }
  }
  return outcome(
    [...flags.values()],
    unchecked ?? (compared === 0 ? "No model answered in this run." : unseenSteps(run)),
  );
}

/** An alias may be served by any of its dated versions, but one dated version is not another. */
export function isSameModel(asked: string, served: string): boolean {
  const [a, b] = [partsOf(asked), partsOf(served)];
  return a.name === b.name && (a.date.endsWith(b.date) || b.date.endsWith(a.date));
}

function partsOf(id: string): { name: string; date: string } {
  const bare = id
    .slice(id.lastIndexOf("/") + 1)
    .trim()
    .toLowerCase()
    .replace(VENDOR, "")
    .replace(ROUTE, "");
  const date = DATE.exec(bare);
  return { name: bare.slice(0, date?.index).replace(/[._:]/g, "-"), date: date?.[1]?.replaceAll("-", "") ?? "" };
}
