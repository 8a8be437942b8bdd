import type { ResolvedModel } from "../../settings/resolve-model.js";
import { ask } from "../ask.js";
import { nearestIds } from "../list-models.js";
import { modelParams } from "../model-params.js";
import { type DoctorCheck, type Finding, failed } from "./check.js";
import type { Access } from "./check-access.js";

const TRIAL = {
  messages: [{ role: "user", content: "What is the weather in Paris? Use the get_weather tool." }],
  tools: [
    {
      type: "function",
      function: {
        name: "get_weather",
        description: "Gives the current weather in a city.",
        parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
      },
    },
  ],
};

/** Looks for the model in the gateway's list and, where asked, has it call a tool. */
export async function checkModel(model: ResolvedModel, access: Access, toolCall: boolean): Promise<DoctorCheck[]> {
  const listed: DoctorCheck = { id: "model", model: model.key, ...checkListed(model, access, toolCall) };
  if (!toolCall || !access.target) return [listed];
  const tried: DoctorCheck = { id: "tool_call", model: model.key, ...(await tryToolCall(model, access.target.apiKey)) };
  // Gateways serve aliases that they do not list, and llama.cpp answers to any id.
  if (listed.status === "fail" && tried.status === "pass") {
    return [
      { id: "model", model: model.key, status: "warn", message: `${model.id} is not listed, but answers.` },
      tried,
    ];
  }
  return [listed, tried];
}

function checkListed(model: ResolvedModel, { target, ids }: Access, isTried: boolean): Finding {
  const { id } = model;
  if (!target || !ids) return { status: "not_checked", message: `There is no list in which to look for ${id}.` };
  // Ollama lists a model with its tag, and Gemini under `models/`.
  if ([id, `${id}:latest`, `models/${id}`].some((form) => ids.includes(form)))
    return { status: "pass", message: `${id} is listed.` };
  return {
    status: "fail",
    code: "unknown_model",
    message: `${id} is not listed. ${nearestIds({ ...target, model }, ids)}`,
    fix: `Put a listed id under [models].${isTried ? "" : " To see whether it is served all the same, add --tool-call."}`,
  };
}

async function tryToolCall(model: ResolvedModel, apiKey: string | null): Promise<Finding> {
  const start = performance.now();
  try {
    const { tool_calls, usage } = await ask(model, { ...modelParams(model), ...TRIAL }, { apiKey });
    const tokens =
      usage?.input_tokens != null && usage.output_tokens !== null
        ? `${usage.input_tokens + usage.output_tokens} tokens`
        : "tokens not reported";
    const spent = `${Math.round(performance.now() - start)} ms, ${tokens}`;
    if (tool_calls.some((call) => call.function.name === "get_weather"))
      return { status: "pass", message: `It called the tool (${spent}).` };
    return {
      status: "fail",
      code: "no_tool_call",
      message: `It answered without calling the tool (${spent}).`,
      fix: "Use a model that can call tools. A local llama.cpp needs --jinja and a chat template with tools.",
    };
  } catch (error) {
    return failed(error);
  }
}
