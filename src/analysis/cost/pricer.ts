import type { Candidate, Price, Settings } from "../../settings/settings.js";
import { type DecisionOutline, modelOf, type RunOutline } from "../../trace/outline.js";
import { costAt, mayBeListed, type PriceTable, priceTable, type Tokens } from "./price-table.js";

/** A decision's cost in US dollars; null where its usage or its model's price is unknown. */
export type Pricer = (step: DecisionOutline) => number | null;

export interface PriceOptions {
  /** Their candidates' prices beat the table's. */
  settings?: Pick<Settings, "models">;
}

const LOCAL_HOST =
  /^(?:[^.]+|(?:127|10|0|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+|.+\.(?:local|localhost|internal|lan))$/;

let table: PriceTable | undefined;
const overridesBySettings = new WeakMap<object, Overrides>();

/** By model id, a candidate's own price, or false where it is local and the table does not apply. */
type Overrides = Map<string | null, Price | false>;

/** The price table is large, so it is loaded only for a run that needs it. */
export async function loadPricer(run: RunOutline, { settings }: PriceOptions = {}): Promise<Pricer> {
  const overrides = settings && overridesOf(settings.models.candidates);
  /** A candidate's own price, else whether the table applies. */
  const sourceOf = (step: DecisionOutline): Price | boolean => overrides?.get(modelOf(step)) ?? !run.scripted;
  const needsTable = (step: DecisionOutline): boolean =>
    sourceOf(step) === true && tokensOf(step) !== null && [step.model, step.reply?.model].some(mayBeListed);
  if (!table && run.steps.some((step) => step.type === "llm_decision" && needsTable(step))) {
    table = priceTable((await import("@pydantic/genai-prices")).calcPrice);
  }

  return (step) => {
    const source = sourceOf(step);
    const tokens = source && tokensOf(step);
    if (!tokens) return null;
    if (source !== true) return costAt(source, tokens);
    const time = step.started_at ?? run.started_at;
    return listed(step.model, tokens, time) ?? listed(step.reply?.model, tokens, time);
  };
}

function listed(model: string | null | undefined, tokens: Tokens, time: number | null): number | null {
  return model && table ? table(model, tokens, time) : null;
}

function overridesOf(candidates: Settings["models"]["candidates"]): Overrides {
  let overrides = overridesBySettings.get(candidates);
  if (overrides) return overrides;
  overrides = new Map();
  for (const candidate of candidates.values()) {
    const { id, price } = candidate;
    if (!overrides.get(id) && (price || isLocal(candidate))) overrides.set(id, price ?? false);
  }
  overridesBySettings.set(candidates, overrides);
  return overrides;
}

function isLocal({ base_url }: Candidate): boolean {
  return base_url ? LOCAL_HOST.test(new URL(base_url).hostname) : false;
}

function tokensOf({ reply }: DecisionOutline): Tokens | null {
  const { input_tokens: input, output_tokens: output, cached_tokens } = reply?.usage ?? {};
  const cached = cached_tokens ?? 0;
  if (typeof input !== "number" || typeof output !== "number") return null;
  return output >= 0 && cached >= 0 && cached <= input ? { input, cached, output } : null;
}
