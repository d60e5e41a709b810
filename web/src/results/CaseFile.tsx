import { useMemo } from "react";
import type { Schema } from "../api/types";
import { titleOf, withLines } from "../diff/blocks";
import { DiffView } from "../diff/DiffView";
import { useLayout } from "../diff/layout";
import { capitalised, spaced } from "../ui/format";
import { Prose } from "../ui/Prose";
import { pairingsOf, TONES } from "./outcomes";

/** A label or a finding, and what became of it. `id` is its card's. */
interface Remark extends Pick<Schema["Pairing"], "outcome" | "why"> {
  id: string;
  kind: "label" | "finding";
  item: Schema["PlacedText"];
}

export const remarksOf = (result: Schema["CaseResult"]): Remark[] =>
  pairingsOf(result).flatMap(({ outcome, why, ...sides }, index) =>
    (["label", "finding"] as const).flatMap((kind) => {
      const item = sides[kind];
      return item ? [{ id: `case-${kind}-${index}`, kind, item, outcome, why }] : [];
    }),
  );

export const nameOf = ({ outcome, kind }: Remark) => `${capitalised(outcome)} ${kind}`;

export function CaseFile({ diff, remarks }: { diff: Schema["FileDiff"]; remarks?: Remark[] }) {
  const layout = useLayout();
  const hunks = useMemo(() => {
    const lines = remarks?.flatMap(({ item }) => (item.side === "new" ? [item.start_line, item.end_line] : []));
    return withLines(diff.hunks, diff.after, lines?.filter((line) => line !== null) ?? []);
  }, [diff, remarks]);
  const notes = (remarks ?? []).map((remark, index) => ({
    key: String(index),
    side: remark.item.side,
    from: remark.item.start_line ?? 0,
    line: remark.item.end_line ?? 0,
    content: <RemarkCard {...remark} />,
  }));
  const isUnchanged = diff.after !== null && diff.before === diff.after && diff.status === "modified";
  const status = diff.binary ? "binary" : isUnchanged ? "unchanged" : diff.status;
  return (
    <article className="card">
      <div className="bar">
        <h4 className="path">{titleOf(diff)}</h4>
        {status !== "modified" && <span className="tag">{spaced(status)}</span>}
      </div>
      {!hunks.length && <p className="reason muted">It has no lines to show.</p>}
      <DiffView path={diff.path} hunks={hunks} before={diff.before} layout={layout} notes={notes} />
    </article>
  );
}

export function RemarkCard(remark: Remark) {
  const { id, kind, item, outcome, why } = remark;
  const facts = [item.place, item.severity, item.category && spaced(item.category)];
  // A match is explained once, on its finding.
  const isExplained = kind === "finding" || outcome !== "matched";
  return (
    <div className={`remark ${TONES[outcome]}`} id={id} tabIndex={-1}>
      <p>
        <span className={`tag ${TONES[outcome]}`}>{nameOf(remark)}</span>{" "}
        <Prose text={item.text || "It gives only this place."} />
      </p>
      {isExplained && (
        <p>
          <strong>Why:</strong> <Prose text={why} />
        </p>
      )}
      {item.replacement && (
        <details>
          <summary>{kind === "label" ? "The known fix" : "The suggested fix"}</summary>
          <pre>{item.replacement}</pre>
        </details>
      )}
      <p className="facts">{facts.filter(Boolean).join(" · ")}</p>
    </div>
  );
}
