import type { ReactNode } from "react";
import { capitalised, spaced } from "../ui/format";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";
import { Reward } from "./Timeline";

interface Props {
  ending: { score: number; solved: boolean | null; truncated: boolean };
  passMark?: string;
  summary?: string;
  parts: { name: string; score: number; most?: number; why?: string }[];
  children?: ReactNode;
}

export function Outcome({ ending: { score, solved, truncated }, passMark, summary, parts, children }: Props) {
  const card = useFocusOnArrival<HTMLElement>();
  return (
    <section className="card outcome" aria-label="Outcome" ref={card} tabIndex={-1}>
      <div className={`score ${solved === null ? "" : solved ? "good" : "bad"}`}>
        <strong>{score.toFixed(2)}</strong>
        <h2>{solved === null ? "Coverage" : solved ? "Solved" : "Not solved"}</h2>
        {passMark && <p>{passMark}</p>}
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
