import type { Usage } from "../../trace/chat.js";

export function count(value: number, noun?: string): string {
  const digits = Math.abs(value) < 1000 ? String(value) : String(value).replace(/\B(?=(\d{3})+$)/g, ",");
  return noun === undefined ? digits : `${digits} ${noun}${value === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** Small amounts keep two significant digits, so that no cost shows as zero. */
export function dollars(amount: number): string {
  const decimals = amount > 0 && amount < 0.1 ? Math.min(12, 1 - Math.floor(Math.log10(amount))) : 2;
  return `$${amount.toFixed(decimals)}`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** The figure as text, or null where it is unknown. */
export function known(value: number | null, format: (value: number) => string): string | null {
  return value === null ? null : format(value);
}

export function tokenTotal(usage: Usage | null | undefined): number | null {
  return usage?.input_tokens == null || usage.output_tokens === null ? null : usage.input_tokens + usage.output_tokens;
}

export function tokens({ input_tokens, output_tokens, cached_tokens }: Usage): string {
  const cached = cached_tokens ? ` (${count(cached_tokens)} cached)` : "";
  return `${known(input_tokens, count) ?? "?"} tokens in${cached}, ${known(output_tokens, count) ?? "?"} out`;
}

/** Local time, to the second. */
export function dateTime(seconds: number): string {
  const date = new Date(seconds * 1000);
  if (Number.isNaN(date.getTime())) return "unknown";
  const day = `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
  // Joined, it is one flat string. A long list would otherwise keep every piece.
  return [day, `${two(date.getHours())}:${two(date.getMinutes())}:${two(date.getSeconds())}`].join(" ");
}

function two(value: number): string {
  return value < 10 ? `0${value}` : String(value);
}

/** Enough of a run's id for `--run`. */
export function shortId(traceId: string): string {
  return /^[\da-f]{8}-[\da-f]{4}-/.test(traceId) ? traceId.slice(0, 8) : traceId;
}
