import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { node, PROJECT } from "./node-script.js";
import { scratch } from "./scratch.js";

/** What a user's strict compiler says of these modules, by name, which import the built package. */
export async function typeErrors(modules) {
  const paths = { "decision-tracer": [join(PROJECT, "dist/index.d.ts")] };
  paths["decision-tracer/*"] = [join(PROJECT, "dist/*.d.ts"), join(PROJECT, "dist/*/index.d.ts")];
  const compilerOptions = {
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    strict: true,
    skipLibCheck: true,
    paths,
  };
  const folder = scratch({
    ...Object.fromEntries(Object.entries(modules).map(([name, code]) => [`${name}.ts`, code])),
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  });
  symlinkSync(join(PROJECT, "node_modules"), join(folder, "node_modules"));
  const { code, stdout, stderr } = await node([join(PROJECT, "node_modules/.bin/tsc"), "--noEmit"], {}, folder);
  return code === 0 ? "" : `${code}: ${stdout}${stderr}`;
}
