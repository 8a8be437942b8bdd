// The text protocol of classic ReAct agents: Thought, Action, Action Input, Observation, Final Answer.

export interface ReactReply {
  thought: string | null;
  action: { tool: string; input: string } | null;
  answer: string | null;
}

const ACTION = /^[ \t]*Action[ \t]*\d*[:：][ \t]*(.*)\n\s*Action[ \t]*\d*[ \t]?Input[ \t]*\d*[:：]/m;
// Structured-chat agents put a JSON object after a bare "Action:".
const JSON_ACTION = /^[ \t]*Action[:：]\s*(?:```|\{)/m;
// Their parser also takes the object alone. XML agents use tags.
const KEYED_INPUT = /"action_input"\s*:|<tool_input>/;
const KEYED_ANSWER = /"action"\s*:\s*"Final Answer"/;
const KEYED_TOOL = /"action"\s*:\s*"(?!Final Answer")/;
const ANSWER = /(?:^|[ \t])Final Answer[:：]/m;
const OBSERVATION = /\n[ \t]*Observation[:：] ?/;

/** Reads a reply written in the ReAct protocol; null for any other text. */
export function parseReact(text: string): ReactReply | null {
  const action = ACTION.exec(text);
  const first = action ?? ANSWER.exec(text) ?? JSON_ACTION.exec(text);
  if (!first) return null;
  const thought =
    text
      .slice(0, first.index)
      .replace(/^\s*Thought[:：]/, "")
      .trim() || null;
  const rest = text.slice(first.index + first[0].length);
  if (!action) return { thought, action: null, answer: first[0].includes("Final") ? rest.trim() : null };
  const input = beforeObservation(rest)
    .trim()
    .replace(/^"([^"]*)"$/, "$1");
  return { thought, action: { tool: (action[1] ?? "").trim(), input }, answer: null };
}

/** The reply with `replacement` in place of its action's input. */
export function replaceActionInput(text: string, replacement: string): string {
  const isAnswer = KEYED_ANSWER.test(text) && !KEYED_TOOL.test(text);
  const action = ACTION.exec(text) ?? (isAnswer ? null : (JSON_ACTION.exec(text) ?? KEYED_INPUT.exec(text)));
  return action ? `${text.slice(0, action.index + action[0].length)} ${replacement}` : text;
}

/** A reply up to its first observation, where a model that is not stopped there goes on to make one up. */
export function beforeObservation(text: string): string {
  return text.split(OBSERVATION, 1)[0] ?? "";
}

/** What a prompt says came back from the action whose reply was `log`; null where it holds no such turn. */
export function observationAfter(prompt: string, log: string): string | null {
  const at = prompt.lastIndexOf(log.trim());
  const rest = at < 0 ? "" : prompt.slice(at + log.trim().length);
  const observation = OBSERVATION.exec(rest);
  if (!observation) return null;
  return rest.slice(observation.index + observation[0].length).replace(/\n(?:Thought[:：])?[ \t]*$/, "");
}
