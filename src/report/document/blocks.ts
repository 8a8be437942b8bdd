// A report that is written once and printed for a terminal or as Markdown. All text in it is raw.

export interface TableColumn {
  title: string;
  align?: "right";
  /** For a narrow terminal: the width it may be cut to, and its turn to be left out, highest first. */
  min?: number;
  drop?: number;
}

export type Tone = "good" | "warning" | "bad" | "quiet";

export type Block =
  | { heading: string; level?: 1 | 2 | 3 }
  | { text: string; tone?: Tone }
  | { items: string[] }
  | { columns: TableColumn[]; rows: string[][]; tones?: (Tone | undefined)[] }
  /** Lines that keep their form: a diff, or a command from `commandLine`. */
  | { code: string };
