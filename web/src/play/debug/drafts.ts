import { offerUndo } from "../../ui/Undo";

/** What was typed in an editor, and the text that it began from. Only the user's own action ever removes it. */
export interface CodeDraft {
  code: string;
  base: string;
  /** What saving does to a repository's file, other than edit it. */
  intent?: "add" | "delete";
}

/** The draft, if it holds something that the episode's `current` text does not. */
export const pending = (draft: CodeDraft | undefined, current?: string) =>
  draft && (draft.intent || (draft.code !== draft.base && draft.code !== current)) ? draft : undefined;

export function discard(draft: CodeDraft | undefined, set: (draft?: CodeDraft) => void) {
  set(undefined);
  offerUndo("Discarded your edits", () => set(draft));
}

/** How many characters or lines two versions share at their start, and how many more at their end. */
export function sharedEnds(one: string | string[], other: string | string[]) {
  const most = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < most && one[head] === other[head]) head++;
  while (head + tail < most && one.at(-1 - tail) === other.at(-1 - tail)) tail++;
  return [head, tail] as const;
}

/** The lines that differ, with as many around them as it takes to be unique. Edits elsewhere in the file stay. */
export function asEdit({ base, code, intent }: CodeDraft) {
  if (intent === "delete") return { delete: true };
  if (!base) return { code };
  const [before, after] = [base.split(/(?<=\n)/), code.split(/(?<=\n)/)];
  const [head, tail] = sharedEnds(before, after);
  for (let context = 1; ; context *= 2) {
    const part = (lines: string[]) => lines.slice(Math.max(head - context, 0), lines.length - tail + context).join("");
    const old_text = part(before);
    if (base.indexOf(old_text) === base.lastIndexOf(old_text)) return { old_text, new_text: part(after) };
  }
}
