import type { Passage } from "../context/passages.js";
import { findToken, fold, type Haystack, haystackOf, neededWords, type Span, wordsOf } from "./match.js";

interface Entry {
  passage: Passage;
  haystack: Haystack;
}

/** Yields the passages that `wanted` accepts and that hold the value, in the order they were given. */
export type PassageSearch = (value: string, wanted: (passage: Passage) => boolean) => Generator<[Passage, Span]>;

/** Indexes passages by word, so that a search reads only those that can hold the value. */
export function indexPassages(passages: Passage[]): PassageSearch {
  const byWord = new Map<string, Set<Entry>>();
  for (const passage of passages) {
    const entry = { passage, haystack: haystackOf(passage.text) };
    for (let layer: Haystack | null = entry.haystack; layer; layer = layer.unescaped) {
      for (const word of wordsOf(layer.folded)) {
        const entries = byWord.get(word);
        if (entries) entries.add(entry);
        else byWord.set(word, new Set([entry]));
      }
    }
  }
  return function* search(value, wanted) {
    const folded = fold(value);
    const words = new Set(neededWords(folded).map(([word]) => word));
    const [rarest = [], ...others] = [...words]
      .map((word) => byWord.get(word) ?? new Set<Entry>())
      .sort((a, b) => a.size - b.size);
    for (const entry of rarest) {
      if (!wanted(entry.passage) || !others.every((entries) => entries.has(entry))) continue;
      const span = findToken(entry.haystack, value, folded);
      if (span) yield [entry.passage, span];
    }
  };
}
