import type { ReactNode } from "react";
import type { ReviewReport } from "../api/types";
import { useLayout } from "../diff/useLayout";
import { Choice } from "../ui/Choice";
import { capitalised, count } from "../ui/format";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";
import { FileCard } from "./FileCard";
import { FindingCard } from "./FindingCard";
import { Outline } from "./Outline";
import { Verdict } from "./Verdict";

/** A whole review. `children` stand beside its title. */
export function Report({ report, children }: { report: ReviewReport; children?: ReactNode }) {
  const layout = useLayout();
  const heading = useFocusOnArrival<HTMLHeadingElement>();
  const byFile = Map.groupBy(report.findings, (finding) => {
    const index = report.diffs.findIndex((diff) => diff.path === finding.path);
    return index < 0 ? report.diffs.findIndex((diff) => diff.old_path === finding.path) : index;
  });
  return (
    <div className="stack">
      <div className="row apart">
        <div>
          <h1 ref={heading} tabIndex={-1}>
            {report.title || "Review"}
          </h1>
          <p className="muted description">{report.description || capitalised(report.origin)}</p>
        </div>
        <div className="row">
          <Choice {...layout} />
          {children}
        </div>
      </div>
      <Verdict report={report} />
      <div className="columns">
        <Outline report={report} byFile={byFile} />
        <div className="stack">
          {byFile.has(-1) && (
            <section className="card" id="file--1">
              <h2 className="bar">In files that the change does not touch</h2>
              {byFile.get(-1)?.map((finding, index) => (
                <FindingCard key={index} finding={finding} showsPlace />
              ))}
            </section>
          )}
          {report.diffs.map((diff, index) => (
            <FileCard
              key={index}
              id={`file-${index}`}
              diff={diff}
              result={report.files[index]}
              findings={byFile.get(index) ?? []}
              layout={layout.value}
            />
          ))}
          {report.withheld.length > 0 && (
            <details className="card">
              <summary className="bar">{count(report.withheld.length, "withheld finding")}</summary>
              {report.withheld.map((held, index) => (
                <FindingCard
                  key={index}
                  finding={held}
                  withheld={held.added_by_change ? `${held.why} (by this change)` : held.why}
                  showsPlace
                />
              ))}
            </details>
          )}
        </div>
      </div>
    </div>
  );
}
