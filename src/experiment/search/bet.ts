/** The chance that one search makes any false claim is at most this. */
const FALSE_CLAIM_RATE = 0.02;

/** The evidence that a test of this rank needs. The ranks' shares of the rate add up to one, and the first has 7/8. */
export function evidenceNeeded(rank: number): number {
  return 1 / (FALSE_CLAIM_RATE * (rank ** -3 - (rank + 1) ** -3));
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
