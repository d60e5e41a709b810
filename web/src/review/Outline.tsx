import type { Finding, ReviewReport } from "../api/types";
import { goTo } from "../diff/goTo";
import { Prose } from "../ui/Prose";
import { anchorOf } from "./FindingCard";

export function Outline({ report, byFile }: { report: ReviewReport; byFile: Map<number, Finding[]> }) {
  const entries = (index: number) =>
    byFile.get(index)?.map((finding, at) => (
      <button key={at} className="entry lead" onClick={() => goTo(anchorOf(finding), "center")}>
        <span className={`dot ${finding.severity}`} role="img" aria-label={finding.severity} />
        <span>
          <Prose text={finding.title} />
        </span>
      </button>
    ));
  return (
    <nav className="card side" aria-label="Files and findings">
      {entries(-1)}
      {report.diffs.map((diff, index) => {
        const folder = diff.path.slice(0, diff.path.lastIndexOf("/") + 1);
        const coverage = report.files[index]?.coverage;
        return (
          <div key={index}>
            <button className="entry" title={diff.path} onClick={() => goTo(`file-${index}`, "start")}>
              <span className="name">{diff.path.slice(folder.length)}</span>
              <span className="folder spacer muted">{folder}</span>
              {coverage !== "reviewed" && <span className={`tag ${coverage}`}>{coverage}</span>}
            </button>
            {entries(index)}
          </div>
        );
      })}
    </nav>
  );
}
