import type { Finding } from "../../trace/finding.js";

export interface Tally {
  hits: number;
  samples: number;
}

export interface Probe {
  /** Indices of the pieces to take out, ascending; empty is the full context. */
  removed: readonly number[];
  /** Which of two ways to fill the gap. */
  filler: 0 | 1;
  phase: "anchor" | "search" | "confirm";
}

export interface SearchOptions {
  /**
   * One entry per piece, in context order. `hint` (0 or more) is how strongly evidence or the
   * stated reason points at it: 1 for a quotation, a fraction for shared words. Hints can mislead.
   * `held` pieces, the task's own sentences, stay unless removing everything else shows no gap.
   */
  pieces: { hint: number; held: boolean }[];
  /** Outcomes of the full context that are paid for already. They count against the budget. */
  baseline: boolean[];
  /** One fresh model call; true where the decision came back. It rejects to stop the search. */
  sample(probe: Probe): Promise<boolean>;
  budget: number;
}

export interface Cause {
  /** Ascending. Several pieces act together, and each was shown to be needed. */
  pieces: number[];
  /** Redundant causes that were taken out in both arms. */
  absent: number[];
  with: Tally;
  /** For several pieces, the sum over taking out each one alone. */
  without: Tally;
}

export interface SearchResult extends Pick<Finding, "verdict" | "reason"> {
  causes: Cause[];
  /** The samples of the full context. */
  full: Tally;
  /** The samples with every piece gone that the search was free to remove. */
  emptied: Tally;
  samples: number;
  /** What `sample` rejected with. */
  error?: unknown;
}

/** A working theory: the decision comes when every piece of any one set is present. */
export type Theory = readonly (readonly number[])[];
