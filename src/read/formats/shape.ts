// Just enough of a schema library for the read path, where loading a real one would double the start-up time.
import { isRecord } from "../../trace/json.js";

/** Null for a value that fits; else the path to the part that does not, and what that should be. */
export type Shape = (value: unknown) => string | null;

export function is(what: string, test: (value: unknown) => boolean): Shape {
  return (value) => (test(value) ? null : ` should be ${what}`);
}

export const string = is("a string", (value) => typeof value === "string");
export const number = is("a number", Number.isFinite);
export const boolean = is("true or false", (value) => typeof value === "boolean");
export const count = is("a whole number", (value) => Number.isSafeInteger(value) && (value as number) >= 0);
export const present = is("given", (value) => value !== undefined);

export function oneOf(...allowed: unknown[]): Shape {
  return is(allowed.join(" or "), (value) => allowed.includes(value));
}

export function nullable(shape: Shape): Shape {
  return (value) => (value === null ? null : shape(value));
}

export function list(item: Shape): Shape {
  return (value) => {
    if (!Array.isArray(value)) return " should be a list";
    for (let index = 0; index < value.length; index++) {
      const fault = item(value[index]);
      if (fault) return `[${index}]${fault}`;
    }
    return null;
  };
}

/** Keys that it does not name may hold anything. */
export function object(required: Record<string, Shape>, optional: Record<string, Shape> = {}): Shape {
  const fields = Object.entries({ ...optional, ...required }).map(([key, shape]) => ({
    key,
    shape,
    needed: key in required,
  }));
  return (value) => {
    if (!isRecord(value)) return " should be an object";
    for (const { key, shape, needed } of fields) {
      const field = value[key];
      const fault = (needed || field !== undefined) && shape(field);
      if (fault) return `.${key}${fault}`;
    }
    return null;
  };
}

/** A sentence on what is wrong with a line's object, or null. It never quotes the data. */
export function faultOf(shape: Shape, value: unknown): string | null {
  const fault = shape(value);
  return fault && `The line is damaged: ${fault.slice(1)}.`;
}
