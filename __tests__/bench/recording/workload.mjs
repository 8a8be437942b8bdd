// The agent under test: createAgent, a scripted model and one read_file tool.
import { randomUUID } from "node:crypto";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, AIMessageChunk } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { MemorySaver } from "@langchain/langgraph";
import { createAgent, tool } from "langchain";
import { z } from "zod";

const WORDS = `request session worker cache index shard retry timeout upstream payload token queue
  commit rollback schema column replica lease socket buffer cursor tenant invoice order customer
  failed opened closed rejected accepted missing stale expired pending migrated resolved skipped
  while after before during from into without because config handler router parser client server`.split(/\s+/);

let state = 1;
function random(n) {
  state = (state * 48271) % 2147483647;
  return state % n;
}
const words = (n, separator = " ") => Array.from({ length: n }, () => WORDS[random(WORDS.length)]).join(separator);
const LINES = [
  () =>
    `${new Date(1.7e12 + random(2e9)).toISOString()} WARN [${words(1)}] ${words(7)} req=${random(2e9).toString(16)}`,
  () => `    at ${words(2, ".")} (src/${words(2, "/")}.ts:${random(900)}:${random(80)})`,
  () => `  const ${words(2, "_")} = await ${words(2, ".")}("${words(3)}", { limit: ${random(5000)} });`,
  () => `// ${words(11)}`,
];

const CHINESE =
  "请求 会话 缓存 索引 重试 超时 上游 队列 提交 回滚 副本 订单 客户 发票 失败 已拒绝 已过期 配置 路由 服务器".split(
    " ",
  );
const chineseLine = () =>
  `${Array.from({ length: 9 }, () => CHINESE[random(CHINESE.length)]).join("")}：${words(1)}=${random(9000)}。`;

/** Log- and code-like text that never repeats, flattened as if read from disk. */
export function fileText(header, length, chinese = false) {
  let text = header;
  while (text.length < length) text += `\n${(chinese ? chineseLine : LINES[random(LINES.length)])()}`;
  return Buffer.from(text.slice(0, length)).toString();
}

class ScriptedModel extends BaseChatModel {
  #script;
  constructor(script) {
    super({});
    this.#script = script;
  }
  _llmType() {
    return "scripted";
  }
  bindTools(tools) {
    return this.withConfig({ tools: tools.map((t) => convertToOpenAITool(t)) });
  }
  invocationParams(options) {
    return this.#script.tools ? { model: "scripted", tools: options?.tools } : {};
  }
  async *_streamResponseChunks(messages, _options, runManager) {
    const { id, content, tool_calls, usage_metadata, response_metadata } = (await this._generate(messages))
      .generations[0].message;
    const tool_call_chunks = tool_calls.map((call, index) => ({ ...call, args: JSON.stringify(call.args), index }));
    const pieces = [
      ...content.split(/(?<= )/).map((word) => ({ content: word })),
      { content: "", tool_call_chunks, usage_metadata, response_metadata },
    ];
    for (const piece of pieces) {
      const chunk = new ChatGenerationChunk({ text: piece.content, message: new AIMessageChunk({ id, ...piece }) });
      yield chunk;
      await runManager?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, { chunk });
    }
  }
  async _generate(messages) {
    const { steps } = this.#script;
    const run = messages.find((m) => m.type === "human").content.match(/\d+/)[0];
    const step = messages.filter((m) => m.type === "tool").length + 1;
    const call = { id: randomUUID(), name: "read_file", args: { path: `logs/CALL-${run}-${step}.log` } };
    const done = step > steps;
    const message = new AIMessage({
      id: randomUUID(),
      content: done ? `FINAL-${run} ${words(30)}` : `Next I check the ${words(12)}.`,
      tool_calls: done ? [] : [call],
      usage_metadata: { input_tokens: 300 * step, output_tokens: 40, total_tokens: 300 * step + 40 },
      response_metadata: { model_name: "scripted", finish_reason: done ? "stop" : "tool_calls" },
    });
    return { generations: [{ text: message.content, message }] };
  }
}

const idleTool = (index) =>
  tool(String, {
    name: `${words(2, "_")}_${index}`,
    description: `${words(24)}.`,
    schema: z.object(
      Object.fromEntries([0, 1, 2, 3].map((field) => [`${words(1)}_${field}`, z.string().describe(words(8))])),
    ),
  });

/** Builds the agent and all tool results up front; returns the function to time. */
export function prepare({ runs, steps, length, concurrent, streaming, checkpointer, chinese, tools }) {
  const files = new Map();
  for (let run = 0; run < runs; run++) {
    for (let step = 1; step <= steps; step++)
      files.set(`logs/CALL-${run}-${step}.log`, fileText(`# RESULT-${run}-${step}`, length, chinese));
  }
  const readFile = tool(async ({ path }) => files.get(path), {
    name: "read_file",
    description: "Read a text file.",
    schema: z.object({ path: z.string() }),
  });
  const agent = createAgent({
    model: new ScriptedModel({ steps, tools }),
    tools: [readFile, ...Array.from({ length: (tools ?? 1) - 1 }, (_, index) => idleTool(index))],
    systemPrompt: "You are an on-call engineer. Read the logs, find the root cause and explain it.",
    checkpointer: checkpointer ? new MemorySaver() : undefined,
  });

  return async (callbacks) => {
    const invoke = async (run) => {
      const input = { messages: [{ role: "user", content: `Investigate incident ${run}.` }] };
      const config = {
        callbacks: [...callbacks],
        recursionLimit: 2 * steps + 10,
        ...(checkpointer && { configurable: { thread_id: `t${run}` } }),
      };
      const chunks = streaming
        ? await Array.fromAsync(await agent.stream(input, { ...config, streamMode: ["messages", "values"] }))
        : [["values", await agent.invoke(input, config)]];
      const { messages } = chunks.findLast(([mode]) => mode === "values")[1];
      if (messages.length !== 2 * steps + 2) throw new Error(`run ${run} ended with ${messages.length} messages`);
    };
    if (concurrent) await Promise.all(Array.from({ length: runs }, (_, run) => invoke(run)));
    else for (let run = 0; run < runs; run++) await invoke(run);
  };
}
