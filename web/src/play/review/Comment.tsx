import type { ReactNode } from "react";
import type { ReviewAction } from "../../api/types";
import { nameLines } from "../../diff/blocks";
import { spaced } from "../../ui/format";
import { Prose } from "../../ui/Prose";
import type { CommentDraft } from "./comments";
import { Replacement } from "./Replacement";

interface Props {
  comment: ReviewAction;
  showsPath?: boolean;
  /** What became of it. */
  children?: ReactNode;
}

export function Comment({ comment, showsPath, children }: Props) {
  const { path, line, end_line, side } = comment;
  const place = line && nameLines(line, end_line, side);
  return (
    <div className="remark">
      <p>
        <Prose text={comment.text ?? ""} />
      </p>
      {typeof comment.replacement === "string" && <Replacement code={comment.replacement} />}
      <p className="facts">{[showsPath && path, place, spaced(comment.category ?? "")].filter(Boolean).join(" · ")}</p>
      {children}
    </div>
  );
}

export function UnsentComment({ draft, showsPath }: { draft: CommentDraft; showsPath?: boolean }) {
  return (
    <Comment comment={draft} showsPath={showsPath}>
      <p>
        <span className="tag warning">not sent</span> It was still a draft at the end, so it was not graded.
      </p>
    </Comment>
  );
}
