import { AgentExecutor, createReactAgent } from "@langchain/classic/agents";
import { PromptTemplate } from "@langchain/core/prompts";
import { DynamicTool } from "@langchain/core/tools";

const TEMPLATE = `You can use these tools:
{tools}
Write Thought, then Action (one of {tool_names}) and Action Input, and wait for the Observation.
When you know enough, write Final Answer.

Question: {input}
Thought:{agent_scratchpad}`;

/** A classic text ReAct executor with one tool, `lookup`. */
export async function textAgent(llm, lookup, fields = {}) {
  const tools = [new DynamicTool({ name: "lookup", description: "Looks a key up.", func: async (key) => lookup(key) })];
  const agent = await createReactAgent({ llm, tools, prompt: PromptTemplate.fromTemplate(TEMPLATE) });
  return new AgentExecutor({ agent, tools, ...fields });
}

export const act = (thought, tool, input) => `${thought}\nAction: ${tool}\nAction Input: ${input}`;
