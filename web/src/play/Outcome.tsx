import type { ReactNode } from "react";
import type { Schema } from "../api/types";
import { capitalised, spaced } from "../ui/format";
import { Prose } from "../ui/Prose";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";
import { Replacement } from "./Replacement";
import { Reward } from "./Timeline";

interface Props {
  ending: { score: number; solved: boolean | null; truncated: boolean };
  summary?: string;
  parts: { name: string; score: number; most?: number; why?: string }[];
  children?: ReactNode;
}

export function Outcome({ ending: { score, solved, truncated }, summary, parts, children }: Props) {
  const card = useFocusOnArrival<HTMLElement>();
  return (
    <section className="card outcome" aria-label="Outcome" ref={card} tabIndex={-1}>
      <div className={`score ${solved === null ? "" : solved ? "good" : "bad"}`}>
        <strong>{score.toFixed(2)}</strong>
        <h2>{solved === null ? "Coverage" : solved ? "Solved" : "Not solved"}</h2>
        {truncated && <p>Out of steps or attempts</p>}
      </div>
      <div className="stack">
        {summary && <p>{summary}</p>}
        <table className="plain">
          <tbody>
            {parts.map((part) => (
              <tr key={part.name}>
                <th scope="row">{capitalised(spaced(part.name))}</th>
                <td className="number">
                  <Reward amount={part.score} />
                </td>
                <td className="number muted">{part.most ? `of ${part.most.toFixed(2)}` : ""}</td>
                <td className="wide muted">{part.why}</td>
              </tr>
            ))}
          </tbody>
        </table>
        {children}
      </div>
    </section>
  );
}

export function ReviewOutcome({ ending }: { ending: Schema["ReviewFinalInfo"] }) {
  const { summary, parts, labels, comments } = ending.breakdown;
  return (
    <Outcome ending={ending} summary={summary} parts={parts}>
      {labels.map((label, index) => (
        <div key={index}>
          <p>
            <span className={`tag ${label.found ? "reviewed" : "failed"}`}>{label.found ? "found" : "missed"}</span>{" "}
            <Prose text={label.text} /> <span className="path muted">{label.place}</span>
          </p>
          {label.statements.length > 0 && (
            <details>
              <summary>Other ways to say it</summary>
              {label.statements.map((statement) => (
                <p key={statement}>
                  <Prose text={statement} />
                </p>
              ))}
            </details>
          )}
          {label.fix.length > 0 && (
            <details>
              <summary>The known fix</summary>
              {label.fix.map((edit) => (
                <div key={placeOfEdit(edit)}>
                  <p className="path muted">{placeOfEdit(edit)}</p>
                  <Replacement code={edit.text ?? null} />
                </div>
              ))}
            </details>
          )}
        </div>
      ))}
      {comments.map((comment, index) => (
        <div key={index}>
          <p>
            <span className="tag">comment</span> <Prose text={comment.text} />{" "}
            <span className="muted">({comment.why})</span>
          </p>
          {comment.replacement !== null && <Replacement code={comment.replacement} />}
        </div>
      ))}
    </Outcome>
  );
}

function placeOfEdit({ path, start_line, end_line }: Schema["Edit"]) {
  if (end_line < start_line) return `${path}, above line ${start_line}`;
  return `${path}:${start_line}${end_line > start_line ? `-${end_line}` : ""}`;
}
