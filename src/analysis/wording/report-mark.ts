/** The file tools refuse a file that starts with this, so that no agent reads another's answers. */
export const REPORT_MARK = "<!-- decision-tracer: report -->";
