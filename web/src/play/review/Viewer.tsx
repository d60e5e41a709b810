import { useMemo, useState, type SetStateAction } from "react";
import type { ReviewAction, Schema } from "../../api/types";
import { hunksIn, linesOf, newLinesOf, wholeFile, type Place } from "../../diff/blocks";
import { DiffView, type Note } from "../../diff/DiffView";
import { LayoutChoice, useLayout } from "../../diff/layout";
import { newId } from "../../storage/local";
import { Empty } from "../../ui/Notices";
import { offerUndo } from "../../ui/Undo";
import { Hits, type Hit } from "../Hits";
import { Comment, UnsentComment } from "./Comment";
import { CommentForm } from "./CommentForm";
import { isWritten, type CommentDraft } from "./comments";

interface Props {
  event?: Schema["ReviewEvent"];
  comments: ReviewAction[];
  drafts: CommentDraft[];
  canAct: boolean;
  isOver: boolean;
  onDrafts: (drafts: SetStateAction<CommentDraft[]>) => void;
  onSend: (draft: CommentDraft, action: ReviewAction) => void;
  onOpen: (path: string) => void;
}

/** A line of a search is `path:line: text`, and one of a folder is a path. */
function hitOf(row: string): Hit {
  const [, path = row, line, text] = /^(.+?):(\d+): (.*)$/.exec(row) ?? [];
  return { path, line: Number(line), text };
}

/** The diff, file or search that is being looked at, with the comments on it. */
export function Viewer({ event, comments, drafts, canAct, isOver, onDrafts, onSend, onOpen }: Props) {
  const layout = useLayout();
  const [toFocus, setToFocus] = useState<string>();
  const { kind, content = "" } = event ?? {};
  const hunks = useMemo(() => (kind === "diff" ? hunksIn(content) : wholeFile([], content)), [kind, content]);
  if (!event) {
    return isOver ? (
      <Empty title="Open any diff or file">
        <p>The episode is over, so it costs nothing.</p>
      </Empty>
    ) : (
      <Empty title="Open a diff to begin">
        <p>Reading what matters earns reward. Irrelevant files and off-topic comments cost some.</p>
      </Empty>
    );
  }
  const { path } = event;
  if (kind === "search" || path === null) {
    return (
      <section className="card">
        <h2 className="bar">{event.title}</h2>
        {content && <Hits hits={linesOf(content).map(hitOf)} onOpen={(hit) => onOpen(hit.path)} />}
      </section>
    );
  }

  // Line 0 is no line, so its note stands above the code.
  const placed = ({ side, line }: Place) => ({ side, line: kind === "file" && side !== event.side ? 0 : line });
  const own = drafts.filter((draft) => draft.path === path && (!isOver || isWritten(draft)));
  const notes: Note[] = [
    ...comments
      .filter((comment) => (comment.path ?? path) === path)
      .map((comment, index) => ({
        key: String(index),
        ...placed({ side: comment.side ?? "new", line: comment.line ?? 0 }),
        content: <Comment comment={comment} />,
      })),
    ...own.map((draft) => ({
      key: draft.id,
      ...placed(draft.anchor),
      content: isOver ? (
        <UnsentComment draft={draft} />
      ) : (
        <CommentForm
          draft={draft}
          lines={newLinesOf(hunks)}
          canSubmit={canAct}
          onFocused={draft.id === toFocus ? () => setToFocus(undefined) : undefined}
          onChange={(change) =>
            onDrafts((all) => all.map((one) => (one.id === draft.id ? { ...one, ...change } : one)))
          }
          onSubmit={(action) => onSend(draft, action)}
          onCancel={() => discard(draft)}
        />
      ),
    })),
  ];

  function discard(draft: CommentDraft) {
    onDrafts((all) => all.filter(({ id }) => id !== draft.id));
    if (isWritten(draft)) offerUndo("Discarded a comment", () => onDrafts((all) => [...all, draft]));
  }

  const pick = (place: Place) => {
    const anchor = { ...place, side: event.side ?? place.side };
    const begun = own.find((draft) => draft.anchor.line === anchor.line && draft.anchor.side === anchor.side);
    const draft = begun ?? { id: newId(), path, anchor, ...anchor, text: "", category: "bug" };
    if (!begun) onDrafts((all) => [...all.filter(isWritten), draft]);
    setToFocus(draft.id);
  };
  return (
    <section className="card">
      <div className="bar">
        <h2 className="path spacer">{event.title}</h2>
        {kind === "diff" && <LayoutChoice />}
        {!isOver && <button onClick={() => pick({ side: "new", line: 0 })}>Comment</button>}
      </div>
      <DiffView
        key={event.title}
        path={path}
        hunks={hunks}
        layout={kind === "diff" ? layout : "file"}
        notes={notes}
        onPick={isOver ? undefined : pick}
      />
      {!isOver && <p className="reason muted">Click a line to comment on it.</p>}
    </section>
  );
}
