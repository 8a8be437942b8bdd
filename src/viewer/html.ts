import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { REPORT_MARK } from "../analysis/wording/report-mark.js";
import type { ViewChanges } from "./data/changes.js";
import type { ViewData } from "./data/types.js";

export function compress(data: ViewChanges | null): Buffer {
  return gzipSync(JSON.stringify(data));
}

/**
 * The page, with its data or, without any, set to fetch it. The data is in base64, so nothing from a trace ever
 * meets the HTML parser.
 */
export function pageHtml(data?: ViewData): string {
  const [script, style] = [bundled("js"), bundled("css")];
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "img-src data:",
    ...(data ? [] : ["connect-src 'self'"]),
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  return `<!doctype html>
${REPORT_MARK}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>decision-tracer</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript. Save the file and open it in a browser; it uses no network.</noscript>
<div id="app"></div>
${data ? `<script id="data" type="application/gzip">${compress(data).toString("base64")}</script>` : ""}
<script>${script}</script>
</body>
</html>
`;
}

function bundled(extension: string): string {
  return readFileSync(new URL(`../../dist/viewer/page.${extension}`, import.meta.url), "utf8");
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
