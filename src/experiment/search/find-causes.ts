import { anchorTally, poolsOf, reproduces, showsGap } from "./anchor.js";
import type { Field } from "./bisect.js";
import { Confirmation } from "./confirm.js";
import { Halt, Sampler } from "./sampler.js";
import { rank, theorize } from "./theorize.js";
import type { Cause, SearchOptions, SearchResult, Theory } from "./types.js";

export type { Cause, Probe, SearchOptions, SearchResult } from "./types.js";

const CONFIRMATION_SHARE = 0.2;

/** What is known so far, kept apart so that it outlives a halt. */
interface Progress {
  pool: readonly number[] | null;
  causes: Cause[];
}

/**
 * Finds the pieces of context that a decision depends on. The search is cheap and may err; only
 * what then passes a test on fresh samples is claimed. The probes depend on the outcomes alone,
 * not on timing or concurrency, so replaying stored outcomes resumes an interrupted search.
 */
export async function findCauses(options: SearchOptions): Promise<SearchResult> {
  const sampler = new Sampler(options);
  const progress: Progress = { pool: null, causes: [] };
  let ending: Pick<SearchResult, "reason" | "error">;
  try {
    ending = { reason: await investigate(options, sampler, progress) };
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
    full: anchorTally(sampler, []),
    emptied: pool ? anchorTally(sampler, pool) : { hits: 0, samples: 0 },
    samples: sampler.observations.length,
  };
}

async function investigate(
  { pieces, budget }: SearchOptions,
  sampler: Sampler,
  progress: Progress,
): Promise<SearchResult["reason"]> {
  if (!(await reproduces(sampler))) return "not_reproduced";
  const gapless: number[][] = [];
  for (const { pieces: pool, isPromising } of poolsOf(pieces)) {
    if (gapless.some((other) => other.join() === pool.join())) continue;
    if (pool.length > (progress.pool?.length ?? 0)) progress.pool = pool;
    if (!(await isPromising(sampler, gapless)) || !(await showsGap(sampler, pool, gapless))) {
      gapless.push(pool);
      continue;
    }
    progress.pool = pool;
    const members = new Set(pool);
    const field: Field = {
      sampler,
      candidates: rank(pieces, pool),
      observations: () =>
        sampler.observations.filter(({ probe }) => probe.removed.every((piece) => members.has(piece))),
      reserve: budget * CONFIRMATION_SHARE,
    };
    return await searchAndConfirm(field, progress);
  }
  return "no_gap";
}

/** Confirmation that goes badly is evidence too: the search takes it up and revises its theory. */
async function searchAndConfirm(field: Field, progress: Progress): Promise<SearchResult["reason"]> {
  const confirmation = new Confirmation(field.sampler);
  let theory: Theory = [];
  for (;;) {
    theory = await theorize(field, theory);
    const cutShort = field.sampler.remaining <= field.reserve;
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
