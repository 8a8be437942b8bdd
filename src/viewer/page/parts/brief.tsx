import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { excerpt } from "../../../analysis/chain/excerpt.js";
import { Text } from "./text.js";

const LENGTH = 170;
const MANY_LINES = /(?:\n.*){3}/;

/** A text in about three lines, which opens and closes. */
export function Brief({ text }: { text: string }): VNode {
  const [isOpen, setOpen] = useState(false);
  // A Chinese character is as wide as two letters.
  const length = /[\u3400-\u9fff]{4}/.test(text.slice(0, LENGTH)) ? LENGTH / 2 : LENGTH;
  if (text.length <= length * 1.2 && !MANY_LINES.test(text)) return <Text text={text} />;
  return (
    <div class={isOpen ? undefined : "brief"}>
      <Text text={isOpen ? text : excerpt(text, length)} limit={20_000} code={false} />{" "}
      <button type="button" class="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? "Show less" : "Show all"}
      </button>
    </div>
  );
}
