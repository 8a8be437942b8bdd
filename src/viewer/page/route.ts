// All that the page shows is in the address after #, so any view can be linked to.
import { useLayoutEffect, useState } from "preact/hooks";

type Key = "view" | "run" | "step" | "mark" | "task" | "columns" | "q" | "model" | "status" | "tool" | "sort" | "flat";
export type Route = Partial<Record<Key, string>>;
export type Target = Partial<Record<Key, string | number | null>>;

export function href(target: Target): string {
  const pairs = Object.entries(target).filter(([, value]) => value !== null && value !== undefined && value !== "");
  return `#${new URLSearchParams(pairs.map(([key, value]) => [key, String(value)]))}`;
}

/** Moves without adding to the history, so that Back leaves the view rather than undoing each key. */
export function replaceRoute(target: Target): void {
  history.replaceState(null, "", href(target));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function currentRoute(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
