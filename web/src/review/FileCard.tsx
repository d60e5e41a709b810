import { use, useMemo, useState } from "react";
import type { Finding, ReviewReport, Schema } from "../api/types";
import { titleOf, wholeFile, withLines } from "../diff/blocks";
import { DiffView } from "../diff/DiffView";
import { useLayout } from "../diff/layout";
import { capitalised, spaced } from "../ui/format";
import { Prose } from "../ui/Prose";
import { FindingCard } from "./FindingCard";
import { FlowContext } from "./Flow";
import { marksOf, testedIn, TestedLines } from "./TestedLines";
import { sharedReason } from "./Verdict";

interface Props {
  id: string;
  report: ReviewReport;
  diff: Schema["FileDiff"];
  result?: Schema["FileResult"];
  findings: Finding[];
}

export function FileCard({ id, report, diff, result, findings }: Props) {
  const layout = useLayout();
  const [isWhole, setIsWhole] = useState(false);
  const targets = use(FlowContext).get(diff.path);
  const hunks = useMemo(() => {
    if (isWhole && diff.after) return wholeFile(diff.hunks, diff.after);
    const cited = findings.filter((finding) => finding.side === "new").map((finding) => finding.start_line);
    return withLines(diff.hunks, diff.hunks.length ? diff.after : null, [...cited, ...(targets?.keys() ?? [])]);
  }, [diff, isWhole, findings, targets]);
  const tested = testedIn(report, diff.path);
  const notes = findings.map((finding, index) => ({
    key: String(index),
    side: finding.side,
    from: finding.start_line,
    line: finding.end_line,
    content: <FindingCard finding={finding} dismissals={report.dismissals} />,
  }));
  return (
    <article className="card" id={id} tabIndex={-1}>
      <div className="bar">
        <h2 className="path">{titleOf(diff)}</h2>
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
      {result?.reason && !sharedReason(report) && (
        <p className="reason muted">
          <Prose text={capitalised(result.reason)} />
        </p>
      )}
      <TestedLines tested={tested} />
      <DiffView
        path={diff.path}
        hunks={hunks}
        before={diff.before}
        layout={layout}
        notes={notes}
        marks={marksOf(tested)}
        targets={targets}
      />
    </article>
  );
}
