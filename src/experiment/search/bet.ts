/** The chance that one search makes any false claim is at most this. */
export const FALSE_CLAIM_RATE = 0.02;

/** The evidence that the nth test of a search needs. The shares 1/(n(n+1)) add up to one. */
export function evidenceNeeded(nth: number): number {
  return (nth * (nth + 1)) / FALSE_CLAIM_RATE;
}

/**
 * What one pair of samples multiplies the evidence by: the likelihood of the forecast rates over
 * that of their mean (the two-sample e-value of Turner, Ly and Grünwald). If the piece does not
 * raise the rate, this averages at most 1 for any forecast with `high` ≥ `low` made beforehand.
 * So by Ville's inequality the product ever reaches 1/α with probability at most α.
 */
export function payoff(high: number, low: number, withHit: boolean, withoutHit: boolean): number {
  if (high <= low) return 1;
  const mean = (high + low) / 2;
  const ratio = (forecast: number, hit: boolean): number => (hit ? forecast / mean : (1 - forecast) / (1 - mean));
  return ratio(high, withHit) * ratio(low, withoutHit);
}
