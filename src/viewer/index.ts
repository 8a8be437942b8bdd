export type { ViewOptions } from "./data/collect-view.js";
export { serveViewer, type Viewer } from "./serve-viewer.js";
export { type WrittenReport, writeReport } from "./write-report.js";
