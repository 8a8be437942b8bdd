import { randomBytes } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync, statSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../errors/message-of.js";
import { warn } from "../errors/warn.js";
import { makeFolder } from "../settings/make-folder.js";
import type { Payloads } from "../trace/events.js";

/** A descriptor is held this long at most, so a forgotten tracer leaks none and a rotated file is let go. */
const HOLD_MS = 100;
const MAX_OPEN = 4;
const MAX_KNOWN = 64;
const NEWLINE = 0x0a;

const known = new Map<string, TraceFile>();
const open = new Set<TraceFile>();

/** One trace file, shared by every tracer in the process that writes to its path. */
export class TraceFile {
  readonly path: string;
  /** Why the last append failed; null while appends work. */
  failure: string | null = null;
  /** Lost events that no run of their own can report any more. The next run that writes does. */
  unreported: { count: number; reason: string } | null = null;
  /** What the next seal states. */
  link: Payloads["seal"] = { writer: randomBytes(6).toString("hex"), sequence: 1, previous: null };
  #held: { fd: number; inode: number; timer: NodeJS.Timeout } | null = null;

  static at(path: string): TraceFile {
    const file = known.get(path) ?? new TraceFile(path);
    known.delete(path);
    known.set(path, file);
    if (known.size > MAX_KNOWN) known.delete(known.keys().next().value as string);
    return file;
  }

  private constructor(path: string) {
    this.path = path;
  }

  /** Appends whole lines in one write, which the system keeps apart from other processes' writes. Never throws. */
  append(bytes: Buffer, from: number, to: number): boolean {
    try {
      const fd = this.#held?.fd ?? this.#open();
      for (let at = from; at < to; ) at += writeSync(fd, bytes, at, to - at);
      this.failure = null;
      return true;
    } catch (error) {
      this.release();
      if (this.failure === null) {
        warn(
          `Cannot write ${this.path} (${messageOf(error)}). The agent goes on; lost events are counted in the trace.`,
        );
      }
      this.failure = (error as NodeJS.ErrnoException).code ?? "write failed";
      return false;
    }
  }

  /** Lets go of a file that has been moved or deleted, so that the next run starts in the one now at the path. */
  followPath(): void {
    if (!this.#held) return;
    try {
      if (statSync(this.path).ino !== this.#held.inode) this.release();
    } catch {
      this.release();
    }
  }

  addUnreported(count: number, reason: string): void {
    this.unreported = { count: count + (this.unreported?.count ?? 0), reason };
  }

  release(): void {
    const held = this.#held;
    if (!held) return;
    this.#held = null;
    open.delete(this);
    clearTimeout(held.timer);
    try {
      closeSync(held.fd);
    } catch (error) {
      warn(`Closing ${this.path} failed (${messageOf(error)}), so its last events may be lost.`);
    }
  }

  #open(): number {
    if (open.size >= MAX_OPEN) open.values().next().value?.release();
    makeFolder(dirname(this.path));
    const fd = openSync(this.path, "a+", 0o600);
    this.#held = { fd, inode: 0, timer: setTimeout(() => this.release(), HOLD_MS).unref() };
    open.add(this);
    const { ino, size } = fstatSync(fd);
    this.#held.inode = ino;
    if (size > 0 && endsMidLine(fd, size)) writeSync(fd, "\n");
    return fd;
  }
}

/** Whether a crash or a full disk left half a line, as opposed to another process being in the midst of one. */
function endsMidLine(fd: number, size: number): boolean {
  const last = Buffer.alloc(1);
  readSync(fd, last, 0, 1, size - 1);
  return last[0] !== NEWLINE && fstatSync(fd).size === size;
}
