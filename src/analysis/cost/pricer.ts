import type { calcPrice } from "@pydantic/genai-prices";
import type { Candidate, Price, Settings } from "../../settings/settings.js";
import type { DecisionStep, Run } from "../../trace/run.js";

/** A decision's cost in US dollars; null where its usage or its model's price is unknown. */
export type Pricer = (step: DecisionStep) => number | null;

export interface PriceOptions {
  /** Their candidates' prices beat the table's. */
  settings?: Pick<Settings, "models">;
}

interface Tokens {
  input: number;
  cached: number;
  output: number;
}

const LOCAL_HOST =
  /^(?:[^.]+|(?:127|10|0|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+|.+\.(?:local|localhost|internal|lan))$/;
// An Ollama tag, a model file or a distilled model shares only the start of its name with the hosted one.
const OWN_BUILD = /:|gguf|distill/i;

/** The price table is large, so it is loaded only for a run that needs it. */
export async function loadPricer(run: Run, { settings }: PriceOptions = {}): Promise<Pricer> {
  const candidates = [...(settings?.models.candidates.values() ?? [])];
  const named = (step: DecisionStep): Candidate[] => candidates.filter(({ id }) => id === modelsOf(step)[0]);
  const ownPrice = (step: DecisionStep): Price | undefined => named(step).find(({ price }) => price)?.price;
  const isListed = (step: DecisionStep): boolean =>
    !run.scripted && !named(step).some(({ base_url }) => base_url && LOCAL_HOST.test(new URL(base_url).hostname));
  const needsTable = run.steps.some(
    (step) => step.type === "llm_decision" && tokensOf(step) && !ownPrice(step) && isListed(step),
  );
  const table = needsTable ? (await import("@pydantic/genai-prices")).calcPrice : null;

  return (step) => {
    const tokens = tokensOf(step);
    if (!tokens) return null;
    const price = ownPrice(step);
    if (price) {
      const { input, output, cached_input = input } = price;
      return ((tokens.input - tokens.cached) * input + tokens.cached * cached_input + tokens.output * output) / 1e6;
    }
    if (!table || !isListed(step)) return null;
    const time = step.started_at ?? run.started_at;
    return modelsOf(step).reduce<number | null>((cost, model) => cost ?? tableCost(table, model, tokens, time), null);
  };
}

function modelsOf({ model, reply }: DecisionStep): string[] {
  return [model, reply?.model].filter((id) => typeof id === "string");
}

function tokensOf({ reply }: DecisionStep): Tokens | null {
  const { input_tokens: input, output_tokens: output, cached_tokens } = reply?.usage ?? {};
  const cached = cached_tokens ?? 0;
  if (typeof input !== "number" || typeof output !== "number") return null;
  return output >= 0 && cached >= 0 && cached <= input ? { input, cached, output } : null;
}

function tableCost(table: typeof calcPrice, model: string, tokens: Tokens, seconds: number | null): number | null {
  if (OWN_BUILD.test(model)) return null;
  const usage = { input_tokens: tokens.input, cache_read_tokens: tokens.cached, output_tokens: tokens.output };
  const timestamp = seconds === null ? undefined : new Date(seconds * 1000);
  // Gateways put the vendor first, as in openai/gpt-4o.
  const id = model.slice(model.lastIndexOf("/") + 1);
  try {
    return table(usage, id, { timestamp })?.total_price ?? null;
  } catch {
    // The table refuses counts and dates that make no sense, and a trace may hold any.
    return null;
  }
}
