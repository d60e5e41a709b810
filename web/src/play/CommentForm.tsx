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
  const [wantsFix, setWantsFix] = useState(false);
  const [last, setLast] = useState<string>();
  const [edited, setEdited] = useState<string>();
  const canReplace = line > 0 && side === "new";
  const isReplacing = canReplace && wantsFix;
  const end = Math.max(Number(last ?? line), line);
  const original = [...lines].flatMap(([at, code]) => (at >= line && at <= end ? [code] : []));
  const replacement = edited ?? original.join("\n");
  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    onSubmit({
      action_type: "comment",
      text: form.get("text") as string,
      category: form.get("category") as Finding["category"],
      ...(line > 0 && { line, side }),
      ...(isReplacing && { end_line: end, replacement }),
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
        {isReplacing && (
          <input
            type="number"
            min={line}
            required
            aria-label="Last line"
            value={last ?? line}
            onChange={(event) => setLast(event.target.value)}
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
            onChange={(event) => setEdited(event.target.value)}
          />
          <p className="muted">
            This replaces {end > line ? `lines ${line}–${end}` : `line ${line}`}; if it is empty, it deletes. The right
            code earns the diagnosis, and any other forfeits it.
          </p>
        </>
      )}
      <div className="row">
        <button type="button" disabled={!canReplace} onClick={() => setWantsFix(!wantsFix)}>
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
