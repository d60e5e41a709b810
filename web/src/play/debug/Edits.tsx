import type { Schema } from "../../api/types";
import { DiffView } from "../../diff/DiffView";

export function Edits({ edits, showsPaths }: { edits: Schema["FileEdit"][]; showsPaths: boolean }) {
  return edits.map(({ path, status, hunks }) => (
    <div className="edit" key={path}>
      {showsPaths && (
        <p className="path">
          {path} {status !== "modified" && <span className="tag">{status}</span>}
        </p>
      )}
      {hunks.length ? (
        <DiffView path={path} hunks={hunks} layout="unified" notes={[]} />
      ) : (
        <p className="muted">No lines to show.</p>
      )}
    </div>
  ));
}
