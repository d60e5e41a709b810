/** Hunks as react-diff-view takes them, cut into blocks that can be drawn one at a time. */
import type { ChangeData, HunkData } from "react-diff-view";
import type { Hunk, Schema, Side } from "../api/types";

const BLOCK_LINES = 100;
const CONTEXT_LINES = 3;

export interface Place {
  side: Side;
  line: number;
}

export interface Block {
  hunk: HunkData;
  /** Present where lines were left out before the block. */
  heading?: string;
}

export const linesOf = (text: string) => text.replace(/\n$/, "").split("\n");

export const lineRange = (start: number, end?: number | null) =>
  end && end !== start ? `${start}–${end}` : `${start}`;

export const nameLines = (start: number, end?: number | null, side?: Side | null) =>
  `${side === "old" ? "old " : ""}${end && end !== start ? "lines" : "line"} ${lineRange(start, end)}`;

export function lineOf(change: ChangeData, side: Side): number | undefined {
  if (change.type === "normal") return side === "old" ? change.oldLineNumber : change.newLineNumber;
  return (change.type === "delete") === (side === "old") ? change.lineNumber : undefined;
}

export function placeOf(change: ChangeData): Place {
  if (change.type === "normal") return { side: "new", line: change.newLineNumber };
  return { side: change.type === "delete" ? "old" : "new", line: change.lineNumber };
}

/** The lines of the new file that these hunks show, by number. */
export function newLinesOf(hunks: Hunk[]): Map<number, string> {
  const changes = hunks.flatMap((hunk) => hunkData(hunk.lines, hunk.old_start, hunk.new_start).changes);
  return new Map(
    changes.filter((change) => change.type !== "delete").map((change) => [placeOf(change).line, change.content]),
  );
}

export function blocksOf(hunks: Hunk[]): Block[] {
  return hunks.flatMap((hunk) => {
    const blocks: Block[] = [];
    let [oldStart, newStart] = [hunk.old_start, hunk.new_start];
    for (let at = 0; at < hunk.lines.length; at += BLOCK_LINES) {
      const piece = hunkData(hunk.lines.slice(at, at + BLOCK_LINES), oldStart, newStart);
      blocks.push({ hunk: piece, heading: at === 0 && newStart > 1 ? hunk.heading : undefined });
      oldStart += piece.oldLines;
      newStart += piece.newLines;
    }
    return blocks;
  });
}

function hunkData(lines: string[], oldStart: number, newStart: number): HunkData {
  let [old, fresh] = [oldStart, newStart];
  const changes = lines.map((line): ChangeData => {
    const content = line.slice(1).replace(/\r$/, "");
    if (line[0] === "+") return { type: "insert", isInsert: true, content, lineNumber: fresh++ };
    if (line[0] === "-") return { type: "delete", isDelete: true, content, lineNumber: old++ };
    return { type: "normal", isNormal: true, content, oldLineNumber: old++, newLineNumber: fresh++ };
  });
  return { content: "", oldStart, newStart, oldLines: old - oldStart, newLines: fresh - newStart, changes };
}

/** With each removed line next to the one that replaces it, which is what puts them side by side. */
export function paired(hunk: HunkData): HunkData {
  const changes: ChangeData[] = [];
  const waiting: ChangeData[] = [];
  for (const change of hunk.changes) {
    if (change.type === "delete") waiting.push(change);
    else changes.push(...waiting.splice(0, change.type === "insert" ? 1 : Infinity), change);
  }
  return { ...hunk, changes: [...changes, ...waiting] };
}

/** One hunk, with the unchanged lines of `text`, the new file, between those given. */
export function wholeFile(hunks: Hunk[], text: string): Hunk[] {
  const unchanged = linesOf(text).map((line) => ` ${line}`);
  let done = 0;
  const lines = hunks.flatMap((hunk) => {
    const before = unchanged.slice(done, hunk.new_start - 1);
    done = hunk.new_start - 1 + hunk.lines.filter((line) => line[0] !== "-").length;
    return before.concat(hunk.lines);
  });
  return [{ old_start: 1, new_start: 1, heading: "", lines: lines.concat(unchanged.slice(done)) }];
}

/** The hunks of one file's diff, as the review environment writes it. */
export function hunksIn(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of linesOf(diff)) {
    const header = /^@@ -(\d+),(\d+) \+(\d+),(\d+) @@/.exec(line);
    if (header) {
      // A side with no lines is numbered by the line before it.
      const start = (at: number) => Number(header[at]) + Number(header[at + 1] === "0");
      hunks.push({ old_start: start(1), new_start: start(3), heading: "", lines: [] });
    } else hunks.at(-1)?.lines.push(line);
  }
  return hunks;
}

/** The hunks, and around each of these lines of `text`, the new file, the few lines that they leave out. */
export function withLines(hunks: Hunk[], text: string | null, lines: number[]): Hunk[] {
  if (!text || !lines.length) return hunks;
  const shown = new Set(newLinesOf(hunks).keys());
  const hidden = lines.filter((line) => !shown.has(line));
  if (!hidden.length) return hunks;
  for (const line of hidden) for (let step = -CONTEXT_LINES; step <= CONTEXT_LINES; step++) shown.add(line + step);
  const headings = new Map(hunks.map((hunk) => [hunk.new_start, hunk.heading]));
  const widened: Hunk[] = [];
  let [old, fresh, wasShown] = [1, 1, false];
  for (const line of wholeFile(hunks, text).flatMap((hunk) => hunk.lines)) {
    const isShown = line[0] !== " " || shown.has(fresh);
    if (isShown && !wasShown) {
      widened.push({ old_start: old, new_start: fresh, heading: headings.get(fresh) ?? "", lines: [] });
    }
    if (isShown) widened.at(-1)?.lines.push(line);
    [old, fresh, wasShown] = [old + Number(line[0] !== "+"), fresh + Number(line[0] !== "-"), isShown];
  }
  return widened;
}

/** The file that a path names: the one that now has it, or else the one that had it. -1 if there is none. */
export function indexOfPath(diffs: Schema["FileDiff"][], path: string | null): number {
  const index = diffs.findIndex((diff) => diff.path === path);
  return index < 0 && path !== null ? diffs.findIndex((diff) => diff.old_path === path) : index;
}

export const titleOf = ({ path, old_path }: Schema["FileDiff"]) =>
  old_path !== null && old_path !== path ? `${old_path} → ${path}` : path;
