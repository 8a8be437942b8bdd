import type { Command } from "commander";
import { commandLine } from "../../analysis/wording/shell.js";
import { generateKeyPair, SIGNING_KEY_VARIABLE } from "../../settings/keys.js";
import { addJsonOption, examples } from "../options.js";
import { type FormatOptions, printReport } from "../print-report.js";

export function define(command: Command): void {
  addJsonOption(command).option(
    "--out <folder>",
    "a folder outside any repository (default: ~/.config/decision-tracer)",
  );
  examples(command, "keygen");
  command.action((options: FormatOptions & { out?: string }) => {
    const keys = generateKeyPair({ folder: options.out });
    const blocks = [
      {
        text: `Made key ${keys.key_id}. To sign runs, put the private key's path in ${SIGNING_KEY_VARIABLE}, or add it to the settings:`,
      },
      { code: `[tracing]\nsigning_key_file = ${JSON.stringify(keys.private_key_file)}` },
      { text: "An auditor needs only the public key:" },
      { code: commandLine("audit", "--public-key", keys.public_key_file) },
    ];
    return printReport(keys, () => blocks, options);
  });
}
