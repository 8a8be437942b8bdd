/** The year 5138 in seconds, and 1973 in milliseconds. */
const MAX_SECONDS = 1e11;

export function isSeconds(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value < MAX_SECONDS;
}

/** Unix seconds from a time as other programs log it: seconds, milliseconds or ISO 8601. */
export function secondsOf(value: unknown): number | null {
  if (isSeconds(value)) return value;
  const milliseconds = typeof value === "string" && /^\d{4}-\d\d-\d\d/.test(value) ? Date.parse(value) : value;
  return typeof milliseconds === "number" && isSeconds(milliseconds / 1000) ? milliseconds / 1000 : null;
}
