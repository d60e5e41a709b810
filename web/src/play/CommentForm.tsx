import type { FormEvent } from "react";
import type { Finding, ReviewAction, Side } from "../api/types";
import type { Place } from "../diff/blocks";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";

interface Props {
  place: Place;
  canSubmit: boolean;
  onSubmit: (action: ReviewAction) => void;
  onCancel: () => void;
}

export function CommentForm({ place, canSubmit, onSubmit, onCancel }: Props) {
  const text = useFocusOnArrival<HTMLTextAreaElement>();
  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const line = Number(form.get("line"));
    onSubmit({
      action_type: "comment",
      text: form.get("text") as string,
      category: form.get("category") as Finding["category"],
      ...(line > 0 && { line, side: form.get("side") as Side }),
    });
  }
  return (
    <form className="remark composer" onSubmit={submit} onKeyDown={(event) => event.key === "Escape" && onCancel()}>
      <textarea
        ref={text}
        name="text"
        required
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
        <select name="side" aria-label="Side" defaultValue={place.side}>
          <option value="new">New line</option>
          <option value="old">Old line</option>
        </select>
        <input name="line" type="number" min={1} aria-label="Line" defaultValue={place.line || ""} />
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
