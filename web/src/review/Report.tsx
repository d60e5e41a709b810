import { useMemo, type ReactNode } from "react";
import type { Finding, ReviewReport } from "../api/types";
import { indexOfPath } from "../diff/blocks";
import { LayoutChoice } from "../diff/layout";
import { capitalised, count } from "../ui/format";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";
import { FileCard } from "./FileCard";
import { FindingCard } from "./FindingCard";
import { findFlowLines, FlowContext } from "./Flow";
import { Outline } from "./Outline";
import { Verdict } from "./Verdict";

const NO_FINDINGS: Finding[] = [];

/** A whole review. `children` stand beside its title. */
export function Report({ report, children }: { report: ReviewReport; children?: ReactNode }) {
  const heading = useFocusOnArrival<HTMLHeadingElement>();
  const byFile = useMemo(
    () => Map.groupBy(report.findings, (finding) => indexOfPath(report.diffs, finding.path)),
    [report],
  );
  const flowLines = useMemo(() => findFlowLines(report), [report]);
  return (
    <div className="stack">
      <div className="row apart">
        <div>
          <h1 ref={heading} tabIndex={-1}>
            {report.title || "Review"}
          </h1>
          <p className="muted">{capitalised(report.origin)}</p>
          {report.description && (
            <p className="muted description" tabIndex={0}>
              {report.description}
            </p>
          )}
        </div>
        <div className="row">
          <LayoutChoice />
          {children}
        </div>
      </div>
      <Verdict report={report} />
      <div className="columns">
        <Outline report={report} byFile={byFile} />
        <FlowContext value={flowLines}>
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
                report={report}
                diff={diff}
                result={report.files[index]}
                findings={byFile.get(index) ?? NO_FINDINGS}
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
        </FlowContext>
      </div>
    </div>
  );
}
