import { useEffect, useRef, type FormEvent } from "react";
import type { Finding, ReviewAction, Side } from "../../api/types";
import { nameLines } from "../../diff/blocks";
import type { CommentDraft } from "./comments";

interface Props {
  draft: CommentDraft;
  /** The lines of the new file that are on show, by number. */
  lines: Map<number, string>;
  canSubmit: boolean;
  /** Given when the form should take the focus, which it must not each time that it is drawn again. */
  onFocused?: () => void;
  onChange: (change: Partial<CommentDraft>) => void;
  onSubmit: (action: ReviewAction) => void;
  onCancel: () => void;
}

export function CommentForm({ draft, lines, canSubmit, onFocused, onChange, onSubmit, onCancel }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (onFocused) field.current?.focus();
    onFocused?.();
  }, [onFocused]);
  const { path, text, category, line, side, wantsFix, lastLine } = draft;
  const canReplace = line > 0 && side === "new";
  const isReplacing = canReplace && wantsFix;
  const end = Math.max(Number(lastLine ?? line), line);
  const original = [...lines].flatMap(([at, code]) => (at >= line && at <= end ? [code] : []));
  const replacement = draft.replacement ?? original.join("\n");
  function submit(event: FormEvent) {
    event.preventDefault();
    onSubmit({
      action_type: "comment",
      path,
      text,
      category,
      ...(line > 0 && { line, side }),
      ...(isReplacing && { end_line: end, replacement }),
    });
  }
  return (
    <form className="remark composer" onSubmit={submit} onKeyDown={(event) => event.key === "Escape" && onCancel()}>
      <textarea
        ref={field}
        value={text}
        onChange={(event) => onChange({ text: event.target.value })}
        required={!isReplacing}
        rows={3}
        aria-label="What is wrong"
        placeholder="Name one defect and its cause"
      />
      <div className="row">
        <select
          aria-label="Category"
          value={category}
          onChange={(event) => onChange({ category: event.target.value as Finding["category"] })}
        >
          <option value="bug">Bug</option>
          <option value="vulnerability">Vulnerability</option>
          <option value="code_smell">Code smell</option>
        </select>
        <select aria-label="Side" value={side} onChange={(event) => onChange({ side: event.target.value as Side })}>
          <option value="new">New line</option>
          <option value="old">Old line</option>
        </select>
        <input
          type="number"
          min={1}
          aria-label="Line"
          value={line || ""}
          onChange={(event) => onChange({ line: Number(event.target.value) })}
        />
        {isReplacing && (
          <input
            type="number"
            min={line}
            required
            aria-label="Last line"
            value={lastLine ?? line}
            onChange={(event) => onChange({ lastLine: event.target.value })}
          />
        )}
      </div>
      {isReplacing && (
        <>
          <textarea
            className="replacement"
            aria-label="Replacement"
            rows={Math.max(replacement.split("\n").length, 2)}
            wrap="off"
            spellCheck={false}
            value={replacement}
            onChange={(event) => onChange({ replacement: event.target.value })}
          />
          <p className="muted">
            This replaces {nameLines(line, end)}; if it is empty, it deletes. The right code earns the diagnosis, and
            any other forfeits it.
          </p>
        </>
      )}
      <div className="row">
        <button type="button" disabled={!canReplace} onClick={() => onChange({ wantsFix: !wantsFix })}>
          {isReplacing ? "Drop the fix" : "Suggest a fix"}
        </button>
        <span className="spacer" />
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
        <button className="primary" disabled={!canSubmit}>
          Add comment
        </button>
      </div>
    </form>
  );
}
