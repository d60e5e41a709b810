import { useState, type FormEvent } from "react";
import type { Finding, ReviewAction, Side } from "../api/types";
import type { Place } from "../diff/blocks";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";

interface Props {
  place: Place;
  /** The lines of the new file that are on show, by number. */
  lines: Map<number, string>;
  canSubmit: boolean;
  onSubmit: (action: ReviewAction) => void;
  onCancel: () => void;
}

export function CommentForm({ place, lines, canSubmit, onSubmit, onCancel }: Props) {
  const text = useFocusOnArrival<HTMLTextAreaElement>();
  const [line, setLine] = useState(place.line);
  const [side, setSide] = useState(place.side);
  const [length, setLength] = useState<number>();
  const canReplace = line > 0 && side === "new";
  const isReplacing = canReplace && length !== undefined;
  const original = [...lines].flatMap(([at, code]) => (at >= line && at < line + (length ?? 0) ? [code] : []));
  const [edited, setEdited] = useState<string>();
  const replacement = edited ?? original.join("\n");
  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    onSubmit({
      action_type: "comment",
      text: form.get("text") as string,
      category: form.get("category") as Finding["category"],
      ...(line > 0 && { line, side }),
      ...(isReplacing && { end_line: line + Math.max(length, 1) - 1, replacement }),
    });
  }
  return (
    <form className="remark composer" onSubmit={submit} onKeyDown={(event) => event.key === "Escape" && onCancel()}>
      <textarea
        ref={text}
        name="text"
        required={!isReplacing}
        rows={3}
        aria-label="What is wrong"
        placeholder="Name one defect and its cause"
      />
      <div className="row">
        <select name="category" aria-label="Category">
          <option value="bug">Bug</option>
          <option value="vulnerability">Vulnerability</option>
          <option value="code_smell">Code smell</option>
        </select>
        <select aria-label="Side" value={side} onChange={(event) => setSide(event.target.value as Side)}>
          <option value="new">New line</option>
          <option value="old">Old line</option>
        </select>
        <input
          type="number"
          min={1}
          aria-label="Line"
          value={line || ""}
          onChange={(event) => setLine(Number(event.target.value))}
        />
        <button type="button" disabled={!canReplace} onClick={() => setLength(isReplacing ? undefined : 1)}>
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
      {isReplacing && (
        <>
          <textarea
            className="replacement"
            aria-label="Replacement"
            rows={Math.max(replacement.split("\n").length, 2)}
            wrap="off"
            spellCheck={false}
            value={replacement}
            onChange={(event) => setEdited(event.target.value)}
          />
          <div className="row">
            <input
              type="number"
              min={1}
              required
              aria-label="Lines to replace"
              value={length || ""}
              onChange={(event) => setLength(Number(event.target.value))}
            />
            <span className="spacer muted">
              {length === 1 ? "line" : "lines"} to replace. The right code earns the diagnosis, and any other forfeits
              it. Leave it empty to delete.
            </span>
          </div>
        </>
      )}
    </form>
  );
}
