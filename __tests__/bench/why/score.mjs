/**
 * Judges an answer: a list of causes, each a list of texts. A text that spans a planted line and its neighbours is
 * neither right nor false. `lenient` overlooks such texts and how the lines are grouped, and does not call a cause
 * false for an idle line beside a planted one.
 */
export function score(answer, { lines, causes, minor }, { lenient }) {
  const isPlanted = (line) => causes.flat().includes(line) || minor.includes(line);
  const named = answer.map((texts) => texts.map((text) => lines.filter((line) => text.includes(line))));
  const pieces = named.flat();
  const claims = lenient ? named.map((cause) => cause.flat()) : pieces;
  const falseClaim = claims.some((held) => !held.some(isPlanted));
  const narrow = named.map((cause) => cause.filter((held) => held.length === 1).flat());
  const major = narrow.map((cause) => cause.filter((line) => !minor.includes(line)));
  const same = lenient
    ? shape([major.flat()]) === shape([causes.flat()])
    : shape(major) === shape(causes) && pieces.every((held) => held.length === 1);
  const exact = same && !falseClaim;
  return { exact, partly: exact || (!falseClaim && narrow.flat().some(isPlanted)), falseClaim };
}

function shape(groups) {
  const filled = groups.filter((group) => group.length > 0);
  return JSON.stringify(filled.map((group) => [...new Set(group)].sort()).sort());
}
