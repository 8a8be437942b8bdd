import { useLayoutEffect } from "preact/hooks";

/** Single-key shortcuts for as long as the view shows. They rest while the user types. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const target = event.target as HTMLElement;
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      if (target.matches("input:not([type=checkbox]), select")) return;
      // Where text scrolls, the arrows keep that job.
      if (event.key.length > 1 && event.key !== "Escape" && target.closest(".reads")) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}
