import type { CheckId } from "../../settings/checklist.js";
import type { Run } from "../../trace/run.js";
import { accounted } from "./items/accounted.js";
import { complete } from "./items/complete.js";
import { errors } from "./items/errors.js";
import { grounded } from "./items/grounded.js";
import { loops } from "./items/loops.js";
import { model } from "./items/model.js";
import { reasoned } from "./items/reasoned.js";
import type { Outcome } from "./types.js";

type RunCheckId = Exclude<CheckId, "intact" | "signed" | "secrets" | "reproducible">;

/** The items that one run answers by itself. `docs/audit-items.md` says what each flags. */
export function checkRun(run: Run): Record<RunCheckId, Outcome> {
  return {
    complete: complete(run),
    accounted: accounted(run),
    grounded: grounded(run),
    reasoned: reasoned(run),
    errors: errors(run),
    loops: loops(run),
    model: model(run),
  };
}
