/** Words, and pairs of characters in scripts that are written without spaces. */
function termsOf(text: string): Set<string> {
  const lower = text.normalize("NFKC").toLowerCase();
  const terms = new Set(lower.match(/[^\P{L}\u0e00-\u0eff\u2e80-\ud7af]{2,}|\d+/gu));
  for (const [run] of lower.matchAll(/[\u0e00-\u0eff\u3040-\ud7af]{2,}/g)) {
    for (let at = 1; at < run.length; at++) terms.add(run.slice(at - 1, at + 1));
  }
  return terms;
}

const MIN_SHARED_TERMS = 2;

/** Returns a function that says, from 0 to 1, how much each of `texts` has in common with a query. Rare words count most. */
export function likenessTo(texts: string[]): (query: string) => Map<number, number> {
  const holders = new Map<string, number[]>();
  const termsByText = texts.map(termsOf);
  for (const [index, terms] of termsByText.entries()) {
    for (const term of terms) {
      if (!holders.get(term)?.push(index)) holders.set(term, [index]);
    }
  }
  const weightOf = (term: string): number => Math.log((texts.length + 1) / (holders.get(term)?.length ?? 1));
  const total = (terms: Set<string>): number => [...terms].reduce((sum, term) => sum + weightOf(term), 0);
  const totals = termsByText.map(total);

  return (query) => {
    const terms = termsOf(query);
    const shared = new Map<number, { weight: number; terms: number }>();
    for (const term of terms) {
      for (const index of holders.get(term) ?? []) {
        const sum = shared.get(index) ?? { weight: 0, terms: 0 };
        shared.set(index, { weight: sum.weight + weightOf(term), terms: sum.terms + 1 });
      }
    }
    const ofQuery = total(terms);
    const scores = [...shared].filter(([, sum]) => sum.terms >= MIN_SHARED_TERMS);
    return new Map(scores.map(([index, { weight }]) => [index, weight / Math.min(ofQuery, totals[index] ?? 1)]));
  };
}
