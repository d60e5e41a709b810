import type { Finding, Schema } from "../api/types";
import { count, percent, spaced } from "../ui/format";
import { Prose } from "../ui/Prose";

export const anchorOf = (finding: Finding) => `finding-${finding.fingerprint}-${finding.start_line}`;

const lines = (start: number, end?: number | null) => (end && end !== start ? `${start}–${end}` : String(start));

interface Props {
  finding: Finding;
  showsPlace?: boolean;
  /** Why it was held back. */
  withheld?: string;
}

export function FindingCard({ finding, showsPlace, withheld }: Props) {
  const { evidence, fix, proof, measured } = finding;
  const facts = [
    `${finding.side === "old" ? "old " : ""}line ${lines(finding.start_line, finding.end_line)}`,
    finding.rule,
    finding.cwe ? `CWE-${finding.cwe}` : spaced(finding.category),
    `by ${finding.reviewers.join(", ")}`,
    finding.debate && `${finding.debate} in debate`,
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
      {proof && (
        <details>
          <summary>
            Test run, {spaced(proof.result)}: {proof.test}
          </summary>
          {proof.source && <pre>{proof.source}</pre>}
          {proof.output && <pre>{proof.output}</pre>}
        </details>
      )}
      {evidence.length > 0 && (
        <details>
          <summary>{count(evidence.length, "piece")} of evidence</summary>
          {evidence.map((item, index) => (
            <Evidence key={index} evidence={item} />
          ))}
        </details>
      )}
      <p className="facts">{facts.filter(Boolean).join(" · ")}</p>
    </div>
  );
}

function Evidence({ evidence: { note, path, start_line, end_line, text } }: { evidence: Schema["Evidence"] }) {
  return (
    <>
      <p>
        <Prose text={note} />{" "}
        {path && <span className="path muted">{start_line ? `${path}:${lines(start_line, end_line)}` : path}</span>}
      </p>
      {text && <pre>{text}</pre>}
    </>
  );
}
