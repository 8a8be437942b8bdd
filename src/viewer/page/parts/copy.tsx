import type { VNode } from "preact";
import { useState } from "preact/hooks";

export function Copy({ text, label = "Copy", what }: { text: string; label?: string; what: string }): VNode {
  const [result, setResult] = useState<string | null>(null);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setResult("Copied");
    } catch {
      setResult("Not allowed here");
    }
    setTimeout(() => setResult(null), 1500);
  }
  return (
    <button type="button" onClick={copy} title={`Copy ${what}`} aria-live="polite">
      {result ?? label}
    </button>
  );
}
