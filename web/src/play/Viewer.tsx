import { useMemo, useState } from "react";
import type { ReviewAction, Schema } from "../api/types";
import { hunksIn, newLinesOf, wholeFile, type Place } from "../diff/blocks";
import { DiffView, type Note } from "../diff/DiffView";
import { useLayout } from "../diff/useLayout";
import { Choice } from "../ui/Choice";
import { spaced } from "../ui/format";
import { Empty } from "../ui/Notices";
import { Prose } from "../ui/Prose";
import { CommentForm } from "./CommentForm";
import { Replacement } from "./Replacement";

interface Props {
  event?: Schema["ReviewEvent"];
  comments: ReviewAction[];
  canAct: boolean;
  isOver: boolean;
  onComment: (action: ReviewAction) => Promise<boolean>;
}

/** The diff, file or search that is being looked at, with the comments on it. */
export function Viewer({ event, comments, canAct, isOver, onComment }: Props) {
  const layout = useLayout();
  // Line 0 is no line, so the form stands above the code and asks for one.
  const [picked, setPicked] = useState<Place>();
  const hunks = useMemo(
    () => (event?.kind === "diff" ? hunksIn(event.content) : wholeFile([], event?.content ?? "")),
    [event],
  );
  if (!event) {
    return (
      <Empty title={isOver ? "Nothing was inspected" : "Open a diff to begin"}>
        <p>Reading what matters earns reward. Irrelevant files and off-topic comments cost some.</p>
      </Empty>
    );
  }
  const { path } = event;
  if (event.kind === "search" || path === null) {
    return (
      <section className="card">
        <h2 className="bar">{event.title}</h2>
        {event.content && <pre className="hits">{event.content}</pre>}
      </section>
    );
  }

  const notes: Note[] = comments
    .filter((comment) => (comment.path ?? path) === path)
    .map((comment, index) => ({
      key: String(index),
      side: comment.side ?? "new",
      line: event.kind === "file" && (comment.side ?? "new") !== event.side ? 0 : (comment.line ?? 0),
      content: <Comment comment={comment} />,
    }));
  if (picked && !isOver) {
    const close = () => setPicked(undefined);
    const submit = (action: ReviewAction) => void onComment({ ...action, path }).then((isTaken) => isTaken && close());
    const form = (
      <CommentForm place={picked} lines={newLinesOf(hunks)} canSubmit={canAct} onSubmit={submit} onCancel={close} />
    );
    notes.push({ key: `form-${picked.side}-${picked.line}`, ...picked, content: form });
  }
  const pick = (place: Place) => setPicked({ ...place, side: event.side ?? place.side });
  return (
    <section className="card">
      <div className="bar">
        <h2 className="path spacer">{event.title}</h2>
        {event.kind === "diff" && <Choice {...layout} />}
        {!isOver && <button onClick={() => pick({ side: "new", line: 0 })}>Comment</button>}
      </div>
      <DiffView
        path={path}
        hunks={hunks}
        layout={event.kind === "diff" ? layout.value : "file"}
        notes={notes}
        onPick={isOver ? undefined : pick}
      />
      {!isOver && <p className="reason muted">Click a line to comment on it.</p>}
    </section>
  );
}

function Comment({ comment }: { comment: ReviewAction }) {
  const { line, end_line, side } = comment;
  const lines = end_line && end_line !== line ? `lines ${line}–${end_line}` : `line ${line}`;
  const place = line && `${side === "old" ? "old " : ""}${lines}`;
  return (
    <div className="remark">
      <p>
        <Prose text={comment.text ?? ""} />
      </p>
      {typeof comment.replacement === "string" && <Replacement code={comment.replacement} />}
      <p className="facts">{[place, spaced(comment.category ?? "")].filter(Boolean).join(" · ")}</p>
    </div>
  );
}
