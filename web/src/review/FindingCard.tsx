import type { Finding, ReviewReport } from "../api/types";
import { nameLines } from "../diff/blocks";
import { percent, spaced } from "../ui/format";
import { Prose } from "../ui/Prose";
import { Dismissal } from "./Dismissal";
import { Flow, stepsOf } from "./Flow";
import { Debate, Evidence, Proof } from "./Support";

export const anchorOf = (finding: Finding) => `finding-${finding.fingerprint}-${finding.start_line}`;

interface Props {
  finding: Finding;
  showsPlace?: boolean;
  /** Why it was held back. */
  withheld?: string;
  /** Given if the finding is one that can be dismissed. */
  dismissals?: ReviewReport["dismissals"];
}

export function FindingCard({ finding, showsPlace, withheld, dismissals }: Props) {
  const { fix, proof, measured } = finding;
  const steps = stepsOf(finding);
  const facts = [
    nameLines(finding.start_line, finding.end_line, finding.side),
    finding.rule,
    finding.cwe ? `CWE-${finding.cwe}` : spaced(finding.category),
    `by ${finding.reviewers.join(", ")}`,
    measured
      ? `measured precision ${percent(measured.right / measured.total)} (${measured.right} of ${measured.total})`
      : `confidence ${percent(finding.confidence)}`,
  ];
  return (
    <div
      className={`remark ${withheld ? "" : finding.severity}`}
      id={withheld ? undefined : anchorOf(finding)}
      tabIndex={-1}
    >
      <h3>
        <span className={`tag ${finding.severity}`}>{finding.severity}</span> <Prose text={finding.title} />
      </h3>
      {showsPlace && <p className="path">{finding.path}</p>}
      {withheld && (
        <p>
          <strong>Withheld:</strong> {withheld}
        </p>
      )}
      <p>
        <Prose text={finding.body} />
      </p>
      {finding.advice && (
        <p>
          <strong>What to do:</strong> <Prose text={finding.advice} />
        </p>
      )}
      {fix && (
        <div className="suggestion" role="group" aria-label="Suggested fix">
          <del>{fix.original}</del>
          {fix.replacement && <ins>{fix.replacement}</ins>}
        </div>
      )}
      {steps.length > 0 && <Flow steps={steps} />}
      {proof && <Proof proof={proof} />}
      <Debate finding={finding} />
      <Evidence finding={finding} />
      {dismissals && <Dismissal finding={finding} hint={dismissals[finding.fingerprint]} />}
      <p className="facts">{facts.filter(Boolean).join(" · ")}</p>
    </div>
  );
}
