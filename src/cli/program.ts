import { createRequire } from "node:module";
import { Command } from "commander";
import { examples } from "./options.js";

/** Each name has a module in `commands/` that exports `define`. */
const COMMANDS: Record<string, string> = {
  demo: "Trace and explain a bundled example, with no key",
  init: "Write the settings file and keep traces out of git",
  doctor: "Check the base URL, key and model ids",
  run: "Run an agent on a task and trace it",
  list: "List the recorded runs, one per line",
  explain: "Show what a run decided, and why",
  view: "Open the runs in a browser, or write them as one HTML file",
  why: "Find the cause of a decision, by experiment",
  whatif: "Ask one step again, changed",
  compare: "Set runs side by side: divergence, stability, cost",
  audit: "Run the trust checklist, and verify the trace",
  keygen: "Make the key pair that signs traces",
  check: "Run benchmark tasks against expectations and baselines",
  history: "Show when each benchmark task changed, and with what",
  replay: "Run today's agent against a recording, or go on live from a step",
  export: "Send new runs to an OTLP back end",
  proxy: "Record any OpenAI-compatible client",
};

interface CommandModule {
  define(command: Command): void;
}

/** Parses the arguments and runs the command. Only that command's module is loaded. */
export async function runProgram(args: string[]): Promise<void> {
  const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
  const program = new Command("decision-tracer")
    .description("Why did the agent do that? Decision traces for LangChain.js, in plain files.")
    .version(version)
    .option("--config <file>", "settings file (default: config/agent_settings.toml)")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  examples(program, "demo", "explain --step 1", "help list");

  const asked = askedCommand(args);
  for (const [name, summary] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary).description(`${summary}.`);
    if (name === asked) ((await import(`./commands/${name}.js`)) as CommandModule).define(command);
  }
  const command = program.commands.find((each) => each.name() === asked);
  // `help NAME` with an unknown name would print the general help, and not say that the name is unknown.
  const given = asked !== undefined && !command ? [asked] : args;
  await program.parseAsync(given.length === 0 ? ["--help"] : given, { from: "user" }).catch(async (error: unknown) => {
    throw command ? (await import("./next-step.js")).withOwnArguments(error, command) : error;
  });
}

function askedCommand(args: string[]): string | undefined {
  const words = args.filter((arg, index) => !arg.startsWith("-") && args[index - 1] !== "--config");
  return words[0] === "help" ? words[1] : words[0];
}
