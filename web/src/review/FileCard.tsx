import { useMemo, useState } from "react";
import type { ViewType } from "react-diff-view";
import type { Finding, Schema } from "../api/types";
import { wholeFile } from "../diff/blocks";
import { DiffView } from "../diff/DiffView";
import { capitalised, spaced } from "../ui/format";
import { Prose } from "../ui/Prose";
import { FindingCard } from "./FindingCard";

interface Props {
  id: string;
  diff: Schema["FileDiff"];
  result?: Schema["FileResult"];
  findings: Finding[];
  layout: ViewType;
}

export function FileCard({ id, diff, result, findings, layout }: Props) {
  const [isWhole, setIsWhole] = useState(false);
  const hunks = useMemo(
    () => (isWhole && diff.after ? wholeFile(diff.hunks, diff.after) : diff.hunks),
    [diff, isWhole],
  );
  const notes = findings.map((finding, index) => ({
    key: String(index),
    side: finding.side,
    from: finding.start_line,
    line: finding.end_line,
    content: <FindingCard finding={finding} />,
  }));
  const isMoved = diff.old_path !== null && diff.old_path !== diff.path;
  return (
    <article className="card" id={id} tabIndex={-1}>
      <div className="bar">
        <h2 className="path">{isMoved ? `${diff.old_path} → ${diff.path}` : diff.path}</h2>
        <span className="added">+{result?.added_lines.length}</span>
        <span className="removed">−{result?.removed_lines.length}</span>
        {diff.status !== "modified" && <span className="tag">{spaced(diff.status)}</span>}
        <span className="spacer" />
        {diff.before && diff.after && (
          <label className="tick">
            <input type="checkbox" checked={isWhole} onChange={(event) => setIsWhole(event.target.checked)} />
            Whole file
          </label>
        )}
        <span className={`tag ${result?.coverage}`}>{result?.coverage}</span>
      </div>
      {result?.reason && (
        <p className="reason muted">
          <Prose text={capitalised(result.reason)} />
        </p>
      )}
      <DiffView path={diff.path} hunks={hunks} before={diff.before} layout={layout} notes={notes} />
    </article>
  );
}
