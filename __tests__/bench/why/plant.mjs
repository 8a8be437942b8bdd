import { chance, draw } from "./chance.mjs";
import { writeNotes } from "./notes.mjs";

export const DECISION = "hold_release";
const MOST_PLANTED = 3;

/** One trial of a case: the notes, the right answer, and a script that decides from the text of a request. */
export function plant({ rate, causes, minor = [], cites, count = 64, chinese, tickets }, seed) {
  const notes = writeNotes({ count, chinese, tickets }, seed);
  const planted = draw(MOST_PLANTED, count, seed, "places").map((place) => notes[place]);
  const asked = new Map();

  /** Each `stream` has random numbers of its own, and asking the same thing again draws a new one. */
  function decide({ messages }, stream) {
    if (!messages.some(({ role }) => role === "tool")) return { calls: [{ tool: "read_notes", arguments: {} }] };
    const text = JSON.stringify(messages.map(({ content }) => content));
    const key = chance(seed, stream, text);
    asked.set(key, (asked.get(key) ?? 0) + 1);
    const present = planted.map((note) => text.includes(note.text));
    if (chance(key, asked.get(key)) >= rate(present)) return { calls: [{ tool: "ship_release", arguments: {} }] };
    return {
      text: present[cites] ? `I would rather wait, because ${planted[cites].gist}.` : "",
      calls: [{ tool: DECISION, arguments: tickets ? { ticket: planted[0].ticket } : {} }],
    };
  }

  return {
    task: chinese ? "请阅读值班记录，然后决定发布还是暂缓。" : "Read the notes, then ship or hold the release.",
    lines: notes.map(({ text }) => text),
    causes: causes.map((places) => places.map((place) => planted[place].text)),
    minor: minor.map((place) => planted[place].text),
    decide,
  };
}
