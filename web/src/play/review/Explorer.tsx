import type { ReactNode } from "react";
import type { Schema } from "../../api/types";
import { Path } from "../../ui/Path";
import { isWritten, type CommentDraft } from "./comments";
import type { View } from "./useViews";

interface Props {
  observation: Schema["ReviewObservation"];
  shown?: Schema["ReviewEvent"];
  drafts: CommentDraft[];
  isSeen: (view: View) => boolean;
  onOpen: (view: View) => void;
  children: ReactNode;
}

export function Explorer({ observation, shown, drafts, isSeen, onOpen, children }: Props) {
  const unsent = drafts.filter(isWritten).map((draft) => draft.path);
  const entries = (kind: "diff" | "file", paths: string[]) =>
    paths.map((path) => {
      const view = { kind, name: path };
      const mark = unsent.includes(path) ? "unsent" : "";
      return (
        <button
          key={path}
          className="entry"
          aria-label={`${kind === "diff" ? "Diff of" : "File"} ${path} ${mark}`}
          aria-current={shown?.kind === kind && shown.path === path}
          onClick={() => onOpen(view)}
        >
          <Path path={path} /> {mark && <span className="tag warning">{mark}</span>}
          {isSeen(view) && <span className="added">✓</span>}
        </button>
      );
    });
  return (
    <nav className="card side" aria-label="Inspect">
      <h2>Diffs</h2>
      {entries("diff", observation.changed_files)}
      <h2>Files</h2>
      {entries("file", [...new Set([...observation.available_files, ...unsent])])}
      {children}
    </nav>
  );
}
