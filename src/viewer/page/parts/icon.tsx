import type { VNode } from "preact";

const CIRCLE = "M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8z";
const PATHS = {
  branch: "M8 14.5V9L3 5V1.5M8 9l5-4V1.5",
  decision: "M8 1.8 14.2 8 8 14.2 1.8 8z",
  tool: "M2 3h12v10H2zM5 6.2 7 8l-2 1.8M8.8 10H11",
  user: "M8 2.2a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4zM2.8 14c0-2.6 2.2-4 5.2-4s5.2 1.4 5.2 4",
  reply: "M2 3h12v8H7.5L4.5 13.8V11H2z",
  good: "M3 8.5 6.5 12 13 4.5",
  bad: "M4 4l8 8M12 4l-8 8",
  warn: "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1",
  fold: "M4 6l4 4 4-4",
  quiet: "M4 8h8",
  theme: `${CIRCLE}M8 2v12M10.2 2.5v11M12.2 4v8`,
};

type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
