import { offerUndo } from "../../ui/Undo";

/** What was typed in an editor, and the text that it began from. Only the user's own action ever removes it. */
export interface CodeDraft {
  code: string;
  base: string;
}

/** The draft, if it holds something that the episode's `current` text does not. */
export const pending = (draft: CodeDraft | undefined, current?: string) =>
  draft && draft.code !== draft.base && draft.code !== current ? draft : undefined;

export function discard(draft: CodeDraft | undefined, set: (draft?: CodeDraft) => void) {
  set(undefined);
  offerUndo("Discarded your edits", () => set(draft));
}

/** The lines that differ, with as many around them as it takes to be unique. Edits elsewhere in the file stay. */
export function asReplacement({ base, code }: CodeDraft) {
  if (!base) return { code };
  const [before, after] = [base.split(/(?<=\n)/), code.split(/(?<=\n)/)];
  const shared = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shared && before[head] === after[head]) head++;
  while (head + tail < shared && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  for (let context = 1; ; context *= 2) {
    const part = (lines: string[]) => lines.slice(Math.max(head - context, 0), lines.length - tail + context).join("");
    const old_text = part(before);
    if (base.indexOf(old_text) === base.lastIndexOf(old_text)) return { old_text, new_text: part(after) };
  }
}
