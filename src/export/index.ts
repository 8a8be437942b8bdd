export { type ExportOptions, type ExportResult, exportRuns } from "./export-runs.js";
