/** What a finding rests on: a test run, a debate, and cited code. */
import type { Finding, Schema } from "../api/types";
import { lineRange } from "../diff/blocks";
import { capitalised, count } from "../ui/format";
import { Prose } from "../ui/Prose";

const PROOFS = {
  proven: "Proven by a test",
  not_reproduced: "Not reproduced by a test",
  behaviour_changed: "Behaviour changed in a test",
};

export function Proof({ proof }: { proof: Schema["Proof"] }) {
  return (
    <details open={proof.result === "proven"}>
      <summary>
        {PROOFS[proof.result]}: <span className="path">{proof.test}</span>
      </summary>
      {Object.entries({ "The test": proof.source, "What it gave": proof.output }).map(
        ([caption, text]) =>
          text && (
            <figure key={caption}>
              <figcaption className="facts">{caption}</figcaption>
              <pre>{text}</pre>
            </figure>
          ),
      )}
    </details>
  );
}

export function Debate({ finding }: { finding: Finding }) {
  const statements = finding.evidence.filter((piece) => piece.kind === "debate");
  if (!statements.length) return null;
  return (
    <details open aria-label="Debate">
      <summary>{finding.debate ? `${capitalised(finding.debate)} in debate` : "Debated, with no verdict"}</summary>
      <ol className="debate">
        {statements.map(({ note }, index) => {
          const end = note.indexOf(": ") + 1;
          return (
            <li key={index}>
              <strong>{note.slice(0, end)}</strong>
              <Prose text={note.slice(end)} />
            </li>
          );
        })}
      </ol>
    </details>
  );
}

export function Evidence({ finding }: { finding: Finding }) {
  const pieces = finding.evidence.filter((piece) => !piece.kind);
  if (!pieces.length) return null;
  return (
    <details>
      <summary>{count(pieces.length, "piece")} of evidence</summary>
      {pieces.map(({ note, path, start_line, end_line, text }, index) => (
        <div key={index}>
          <p>
            <Prose text={note} />{" "}
            {path && (
              <span className="path muted">{start_line ? `${path}:${lineRange(start_line, end_line)}` : path}</span>
            )}
          </p>
          {text && <pre>{text}</pre>}
        </div>
      ))}
    </details>
  );
}
