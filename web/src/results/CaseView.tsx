import { useMemo } from "react";
import type { ViewType } from "react-diff-view";
import type { Schema } from "../api/types";
import { useResource } from "../api/useResource";
import { indexOfPath, titleOf, withLines } from "../diff/blocks";
import { DiffView } from "../diff/DiffView";
import { useLayout } from "../diff/useLayout";
import { Choice } from "../ui/Choice";
import { capitalised, spaced } from "../ui/format";
import { Busy, Problem } from "../ui/Notices";
import { Prose } from "../ui/Prose";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";
import { Outcomes, pairingsOf, selectionOf, TONES } from "./outcomes";
import type { RunPlace } from "./useRunPlace";

interface Remark extends Pick<Schema["Pairing"], "outcome" | "why"> {
  kind: "label" | "finding";
  item: Schema["PlacedText"];
}

const KINDS = {
  described: "",
  "place-only": "Its labels are only places, so a finding elsewhere is neither right nor wrong.",
  clean: "This case is clean, so any finding is a false alarm.",
  unlabelled: "This case has no labels, so no finding is right or wrong.",
};

export function CaseView({ id, place }: { id: string; place: RunPlace }) {
  const { data, error, reload } = useResource<Schema["CaseDetail"]>(
    `${place.api}/case?id=${encodeURIComponent(id)}&${selectionOf(place.query)}`,
  );
  const layout = useLayout();
  const heading = useFocusOnArrival<HTMLHeadingElement>();
  return (
    <section className="stack case" aria-label="Case">
      <nav className="row" aria-label="Other cases">
        <a className="spacer" href={place.link({ case: null })}>
          ← Scores and cases
        </a>
        {data?.previous && <a href={place.link({ case: data.previous })}>Previous case</a>}
        {data?.next && <a href={place.link({ case: data.next })}>Next case</a>}
      </nav>
      <div className="row">
        <h3 className="case-title" ref={heading} tabIndex={-1}>
          {data?.result.title} <span className="path muted">{id}</span>
        </h3>
        {data && <Outcomes result={data.result} />}
        <span className="spacer" />
        {!!data?.diffs.length && <Choice {...layout} />}
      </div>
      <Problem error={error} onRetry={reload} />
      {!data && !error && <Busy />}
      {data && <Case detail={data} layout={layout.value} onRetry={reload} />}
    </section>
  );
}

function Case({ detail, layout, onRetry }: { detail: Schema["CaseDetail"]; layout: ViewType; onRetry: () => void }) {
  const { result, diffs, missing } = detail;
  const byFile = useMemo(() => {
    const remarks = pairingsOf(result).flatMap(({ outcome, why, ...sides }) =>
      (["label", "finding"] as const).flatMap((kind) =>
        sides[kind] ? [{ kind, item: sides[kind], outcome, why }] : [],
      ),
    );
    return Map.groupBy(remarks, (remark) => indexOfPath(diffs, remark.item.path));
  }, [result, diffs]);
  return (
    <>
      {result.failure !== null ? (
        <p>
          <strong>Not scored:</strong> <Prose text={result.failure} />
        </p>
      ) : (
        <p>
          Decision: <strong>{result.decision ?? "none"}</strong>. Expected:{" "}
          <strong>{result.expected ?? "not stated"}</strong>. {result.kind && KINDS[result.kind]}
        </p>
      )}
      {missing && (
        <div className="notice warning" role="status">
          <div>
            <strong>
              The code cannot be shown. <Prose text={missing.cause} />
            </strong>
            <p>
              <Prose text={missing.remedy} />
            </p>
          </div>
          <button onClick={onRetry}>Look again</button>
        </div>
      )}
      {byFile.has(-1) && (
        <div className="card">
          {byFile.get(-1)?.map((remark, index) => (
            <RemarkCard key={index} {...remark} />
          ))}
        </div>
      )}
      {diffs.map((diff, index) => (
        <CaseFile key={index} diff={diff} remarks={byFile.get(index)} layout={layout} />
      ))}
    </>
  );
}

function CaseFile({ diff, remarks, layout }: { diff: Schema["FileDiff"]; remarks?: Remark[]; layout: ViewType }) {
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
      <DiffView path={diff.path} hunks={hunks} before={diff.before} layout={layout} notes={notes} />
    </article>
  );
}

function RemarkCard({ kind, item, outcome, why }: Remark) {
  const facts = [item.place, item.severity, item.category && spaced(item.category)];
  // A match is explained once, on its finding.
  const isExplained = kind === "finding" || outcome !== "matched";
  return (
    <div className={`remark ${TONES[outcome]}`}>
      <p>
        <span className={`tag ${TONES[outcome]}`}>
          {capitalised(outcome)} {kind}
        </span>{" "}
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
