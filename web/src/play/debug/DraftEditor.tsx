import { useEffect, type ComponentProps } from "react";
import { discard, pending, type CodeDraft } from "./drafts";
import { Editor } from "./Editor";

interface Props extends Omit<ComponentProps<typeof Editor>, "code" | "onChange"> {
  /** The text as the episode has it. */
  current: string;
  draft?: CodeDraft;
  onDraft: (draft?: CodeDraft) => void;
}

/** An editor in which what was typed stands until it is sent or discarded, whatever else changes the text. */
export function DraftEditor({ current, draft: given, onDraft, ...editor }: Props) {
  const draft = pending(given, current);
  // A draft that has arrived is spent, or it would come back when the text next changes.
  useEffect(() => {
    if (given?.code === current && given.base !== current) onDraft({ code: current, base: current });
  }, [given, current, onDraft]);
  return (
    <>
      {draft && (editor.isLocked || draft.base !== current) && (
        <div className="bar conflict warning" role="status">
          <p className="spacer">
            {editor.isLocked
              ? "Your edits below were not sent before the end, so they were not graded."
              : "A step changed this code while you were editing it. Your version is below."}
          </p>
          {!editor.isLocked && <button onClick={() => onDraft({ ...draft, base: current })}>Keep mine</button>}
          <button onClick={() => discard(draft, onDraft)}>Discard mine</button>
        </div>
      )}
      <Editor
        {...editor}
        code={draft?.code ?? current}
        onChange={(code) => onDraft({ base: current, ...draft, code })}
      />
    </>
  );
}
