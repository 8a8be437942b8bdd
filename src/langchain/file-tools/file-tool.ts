import { type CallbackManagerForToolRun, parseCallbackConfigArg } from "@langchain/core/callbacks/manager";
import { ToolMessage } from "@langchain/core/messages";
import { StructuredTool, ToolInputParsingException, type ToolRunnableConfig } from "@langchain/core/tools";
import type { z } from "zod";
import { isRecord, parseJson } from "../../trace/json.js";
import { reasonFor } from "./refusal.js";

interface FileToolSpec<Schema extends z.ZodObject> {
  name: string;
  description: string;
  /** Its first field takes a bare string, which is all that a text ReAct executor passes. */
  schema: Schema;
  run(input: z.output<Schema>, signal?: AbortSignal): Promise<string>;
}

/** A tool whose failures are results: a classic executor ends the run when a tool throws. */
export class FileTool<Schema extends z.ZodObject> extends StructuredTool {
  name: string;
  description: string;
  schema: Schema;
  readonly #run: FileToolSpec<Schema>["run"];

  constructor({ name, description, schema, run }: FileToolSpec<Schema>) {
    super();
    this.name = name;
    this.description = description;
    this.schema = schema;
    this.#run = run;
  }

  override call: StructuredTool["call"] = async (input, config, tags) => {
    try {
      const named = { runName: this.name, ...parseCallbackConfigArg(config) };
      return await super.call(this.#argumentsOf(input) as typeof input, named, tags);
    } catch (error) {
      if (!(error instanceof ToolInputParsingException)) throw error;
      return this.#failure(error.message, config) as never;
    }
  };

  protected async _call(
    input: z.output<Schema>,
    _?: CallbackManagerForToolRun,
    config?: ToolRunnableConfig,
  ): Promise<string | ToolMessage> {
    try {
      config?.signal?.throwIfAborted();
      return await this.#run(input, config?.signal);
    } catch (error) {
      config?.signal?.throwIfAborted();
      return this.#failure(reasonFor(error), config);
    }
  }

  /** Models write null for a field that they leave out, and some gateways refuse a schema that allows it. */
  #argumentsOf(input: unknown): unknown {
    const fields = typeof input === "string" ? this.#fromText(input) : input;
    return isRecord(fields) ? Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)) : fields;
  }

  #fromText(text: string): Record<string, unknown> {
    const json = parseJson(text);
    const [field = ""] = Object.keys(this.schema.shape);
    return isRecord(json) ? json : { [field]: typeof json === "string" ? json : text.trim() };
  }

  #failure(reason: string, config?: ToolRunnableConfig): string | ToolMessage {
    const content = `Error: ${reason}`;
    const id = config?.toolCall?.id;
    return id ? new ToolMessage({ status: "error", content, name: this.name, tool_call_id: id }) : content;
  }
}
