const sharp = (caused) => (caused ? 0.9 : 0.1);
const one = { rate: ([a]) => sharp(a), causes: [[0]] };

/**
 * `rate` gives the chance of the decision from which of the planted lines a request still holds.
 * `causes` is the right answer in places of that list: lines that act together share an entry.
 * `minor` lines have a small true effect, so an answer may name them or not. `cites` is the line the reason retells.
 */
export const CASES = {
  one: { title: "One line", ...one },
  either: { title: "Either of two", rate: ([a, b]) => sharp(a || b), causes: [[0], [1]] },
  both: { title: "Both of two", rate: ([a, b]) => sharp(a && b), causes: [[0, 1]] },
  none: { title: "None", rate: () => 0.9, causes: [] },
  evidence: { title: "An argument points at it", ...one, tickets: true },
  reason: { title: "The reason points at it", ...one, cites: 0 },
  misleading: { title: "Misleading reason", ...one, cites: 1 },
  long: { title: "One of 2,000 lines", ...one, count: 2000 },
  chinese: { title: "One line, in Chinese", ...one, chinese: true },
  noisy: { title: "One line, 80% and 20%", ...one, rate: ([a]) => (a ? 0.8 : 0.2) },
  three: { title: "Any of three", rate: ([a, b, c]) => sharp(a || b || c), causes: [[0], [1], [2]] },
  graded: { title: "Graded effects", ...one, rate: ([a, b, c]) => 0.1 + 0.5 * a + 0.2 * b + 0.1 * c, minor: [1, 2] },
  weakened: { title: "Suppressor weakens it", ...one, rate: ([a, b]) => sharp(a) * (b ? 0.8 : 1) },
  overridden: { title: "It overrides a suppressor", ...one, rate: ([a, b]) => sharp(a || !b) },
  coin: { title: "Coin flip", rate: () => 0.5, causes: [] },
  // The search's constants were not tuned on the cases below.
  wide: {
    title: "Both of two in 300 lines, 95% and 5%",
    rate: ([a, b]) => (a && b ? 0.95 : 0.05),
    causes: [[0, 1]],
    count: 300,
  },
  retold: {
    title: "The reason points at it, in Chinese, 85% and 15%",
    ...one,
    rate: ([a]) => (a ? 0.85 : 0.15),
    cites: 0,
    chinese: true,
  },
  steep: {
    title: "Graded in 24 lines: 60 and 25 points",
    ...one,
    rate: ([a, b]) => 0.1 + 0.6 * a + 0.25 * b,
    minor: [1],
    count: 24,
  },
  lifted: {
    title: "Overrides in 150 Chinese lines, 95% and 20%",
    ...one,
    rate: ([a, b]) => (a || !b ? 0.95 : 0.2),
    count: 150,
    chinese: true,
  },
};
