// Vendors' list prices. Asking the table takes far longer than reading a call, so its rates are remembered.
import type { calcPrice, PriceCalculation } from "@pydantic/genai-prices";
import type { Price } from "../../settings/settings.js";

export interface Tokens {
  input: number;
  cached: number;
  output: number;
}

/** US dollars for a call at a time in Unix seconds, or null for a model that is not listed. */
export type PriceTable = (model: string, tokens: Tokens, seconds: number | null) => number | null;

/** A model's rates. They hold for up to `maxInput` tokens, and on one `day` unless that is null. */
interface Card {
  price: Price;
  maxInput: number;
  day: number | null;
}

const DAY = 86_400;
const PROBE = 1000;
const MAX_CARDS = 1000;

/** An Ollama tag, a model file or a distilled model shares only the start of its name with the hosted one. */
export function mayBeListed(model: string | null | undefined): boolean {
  return !!model && !/:|gguf|distill/i.test(model);
}

export function costAt({ input, output, cached_input = input }: Price, tokens: Tokens): number {
  return ((tokens.input - tokens.cached) * input + tokens.cached * cached_input + tokens.output * output) / 1e6;
}

export function priceTable(calculate: typeof calcPrice): PriceTable {
  const cards = new Map<string, Card | null>();

  function ask(model: string, { input, cached, output }: Tokens, seconds: number): PriceCalculation | null {
    const usage = { input_tokens: input, cache_read_tokens: cached, output_tokens: output };
    try {
      // Gateways put the vendor first, as in openai/gpt-4o.
      return calculate(usage, model.slice(model.lastIndexOf("/") + 1), { timestamp: new Date(seconds * 1000) });
    } catch {
      // The table refuses counts and dates that make no sense, and a trace may hold any.
      return null;
    }
  }

  function cardOf(model: string, seconds: number): Card | null {
    const empty = mayBeListed(model) && ask(model, { input: 0, cached: 0, output: 0 }, seconds);
    if (!empty) return null;
    const rate = (input: number, cached: number, output: number): number => {
      const cost = ask(model, { input, cached, output }, seconds)?.total_price ?? Number.NaN;
      return Number(((cost * 1e6) / PROBE).toPrecision(12));
    };
    const price = { input: rate(PROBE, 0, 0), cached_input: rate(PROBE, PROBE, 0), output: rate(0, 0, PROBE) };
    const dated = Array.isArray(empty.model.prices) ? empty.model.prices : [];
    const tiers = Object.values(empty.model_price).flatMap((unit) => (typeof unit === "object" ? unit.tiers : []));
    const firstTier = Math.min(...tiers.map(({ start }) => start));
    const isPlain =
      empty.total_price === 0 &&
      firstTier > PROBE &&
      Object.values(price).every(Number.isFinite) &&
      dated.every(({ constraint }) => constraint?.type !== "time_of_date");
    return { price, maxInput: isPlain ? firstTier - 1 : -1, day: dated.length > 0 ? Math.floor(seconds / DAY) : null };
  }

  return (model, tokens, time) => {
    const seconds = time ?? Date.now() / 1000;
    let card = cards.get(model);
    if (card === undefined || (card && card.day !== null && card.day !== Math.floor(seconds / DAY))) {
      if (cards.size >= MAX_CARDS) cards.clear();
      card = cardOf(model, seconds);
      cards.set(model, card);
    }
    if (!card) return null;
    return tokens.input <= card.maxInput
      ? costAt(card.price, tokens)
      : (ask(model, tokens, seconds)?.total_price ?? null);
  };
}
