import type { ReviewReport } from "../api/types";
import { asSentence, capitalised, count } from "../ui/format";
import { Prose } from "../ui/Prose";
import { Spending } from "./Spending";

const TONES = { approve: "good", reject: "bad", escalate: "warning" };

/** What limited the review of every file alike, as with a pasted diff. It is then said once. */
export const sharedReason = ({ files }: ReviewReport) =>
  files.length > 1 && files.every((file) => file.reason === files[0]?.reason) ? files[0]?.reason : undefined;

export function Verdict({ report }: { report: ReviewReport }) {
  const { decision, files, reviewers } = report;
  const having = (coverage: string) => files.filter((file) => file.coverage === coverage).length;
  const unread = ["skipped", "failed"].filter(having).map((coverage) => `; ${having(coverage)} ${coverage}`);
  const hasModel = reviewers.some((name) => !/^(builtin|sarif)\b/.test(name));
  const reasons = report.reasons.join("; ") || (report.findings.length ? "nothing that blocks" : "no findings");
  const limit = sharedReason(report);
  const notes = limit ? [`In every file: ${limit}.`, ...report.notes] : report.notes;
  return (
    <section className={`notice verdict ${decision ? TONES[decision] : ""}`} aria-label="Decision">
      <strong className="decision">{decision ? capitalised(decision) : "No decision"}</strong>
      <div>
        <strong>
          <Prose text={asSentence(reasons)} />
        </strong>
        <p>
          {having("reviewed")} of {count(files.length, "file")} reviewed, by {reviewers.join(", ")}
          {unread}.{report.withheld.length > 0 && ` ${count(report.withheld.length, "finding")} withheld.`}
        </p>
        <Spending usage={report.usage} />
        {notes.map((note, index) => (
          <p key={index}>
            <Prose text={note} />
          </p>
        ))}
        {decision === "approve" && !hasModel && (
          <p>Only rules read this change, and they know a limited set of faults.</p>
        )}
      </div>
    </section>
  );
}
