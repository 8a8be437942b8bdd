import { findGap, poolsOf, reproduces } from "./anchor.js";
import type { Field } from "./bisect.js";
import { Confirmation } from "./confirm.js";
import { Halt, Prober } from "./prober.js";
import { rank, theorize } from "./theorize.js";
import type { Cause, SearchOptions, SearchResult, Theory } from "./types.js";

const CONFIRMATION_SHARE = 0.2;
/** A first sign of a gap starts the search, whose probes test it further. If nothing comes of that, it takes more. */
const ODDS_TO_SEARCH = [4, 100];

/** What is known so far, kept apart so that it outlives a halt. */
interface Progress {
  pool: readonly number[] | null;
  causes: Cause[];
}

/**
 * Finds the pieces of context that a decision depends on. The search is cheap and may err; only
 * what then passes a test on fresh samples is claimed. The probes depend on the outcomes alone,
 * not on timing, so replaying stored outcomes resumes an interrupted search.
 */
export async function findCauses(options: SearchOptions): Promise<SearchResult> {
  const prober = new Prober(options);
  const progress: Progress = { pool: null, causes: [] };
  let ending: Pick<SearchResult, "reason" | "error">;
  try {
    ending = { reason: await investigate(options, prober, progress) };
  } catch (halt) {
    if (!(halt instanceof Halt)) throw halt;
    ending = { reason: halt.reason, ...(halt.reason === "stopped" && { error: halt.cause }) };
  }
  const { pool, causes } = progress;
  const otherwise = ending.reason === "no_gap" ? "no_cause" : "inconclusive";
  return {
    verdict: causes.length > 0 ? "cause" : otherwise,
    ...ending,
    causes,
    full: prober.tally([]),
    emptied: pool ? prober.tally(pool) : { hits: 0, samples: 0 },
    samples: prober.observations.length,
  };
}

async function investigate(
  { pieces, budget }: SearchOptions,
  prober: Prober,
  progress: Progress,
): Promise<SearchResult["reason"]> {
  if (!(await reproduces(prober))) return "not_reproduced";
  const pools = poolsOf(pieces);
  const confirmation = new Confirmation(prober);
  for (const odds of ODDS_TO_SEARCH) {
    progress.pool = pools[0]?.pieces ?? null;
    const pool = await findGap(prober, pools, odds);
    if (!pool) return "no_gap";
    progress.pool = pool;
    const members = new Set(pool);
    const field: Field = {
      prober,
      candidates: rank(pieces, pool),
      observations: () => prober.observations.filter(({ removed }) => removed.every((piece) => members.has(piece))),
      reserve: budget * CONFIRMATION_SHARE,
    };
    const reason = await searchAndConfirm(field, confirmation, progress);
    if (reason !== "not_confirmed" || progress.causes.length > 0) return reason;
  }
  return "not_confirmed";
}

/** Confirmation that goes badly is evidence too: the search takes it up and revises its theory. */
async function searchAndConfirm(
  field: Field,
  confirmation: Confirmation,
  progress: Progress,
): Promise<SearchResult["reason"]> {
  let theory: Theory = [];
  for (;;) {
    theory = await theorize(field, theory);
    const cutShort = field.prober.remaining <= field.reserve;
    if (theory.length === 0) return cutShort ? "budget" : "not_confirmed";
    try {
      const outcome = await confirmation.run(theory);
      if (outcome === "doubted") continue;
      if (cutShort) return "budget";
      return outcome === "confirmed" ? null : "not_confirmed";
    } finally {
      const causes = confirmation.causes(theory);
      if (causes.length > 0) progress.causes = causes;
    }
  }
}
