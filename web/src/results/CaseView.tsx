import { useMemo } from "react";
import type { Schema } from "../api/types";
import { useResource } from "../api/useResource";
import { indexOfPath } from "../diff/blocks";
import { goTo } from "../diff/goTo";
import { LayoutChoice } from "../diff/layout";
import { Busy, Problem } from "../ui/Notices";
import { Prose } from "../ui/Prose";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";
import { CaseFile, nameOf, RemarkCard, remarksOf } from "./CaseFile";
import { Outcomes, selectionOf } from "./outcomes";
import type { RunPlace } from "./useRunPlace";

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
        {!!data?.diffs.length && <LayoutChoice />}
      </div>
      <Problem error={error} onRetry={reload} />
      {!data && !error && <Busy />}
      {data && <Case detail={data} onRetry={reload} />}
    </section>
  );
}

function Case({ detail, onRetry }: { detail: Schema["CaseDetail"]; onRetry: () => void }) {
  const { result, diffs, missing } = detail;
  const remarks = useMemo(() => remarksOf(result), [result]);
  const byFile = useMemo(
    () => Map.groupBy(remarks, (remark) => indexOfPath(diffs, remark.item.path)),
    [remarks, diffs],
  );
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
      {diffs.length > 0 && remarks.length > 0 && (
        <ul aria-label="Labels and findings">
          {remarks.map((remark) => (
            <li key={remark.id}>
              <button className="link" onClick={() => goTo(remark.id, "center")}>
                {nameOf(remark)}, <span className="path">{remark.item.place}</span>
              </button>
            </li>
          ))}
        </ul>
      )}
      {byFile.has(-1) && (
        <div className="card">
          {byFile.get(-1)?.map((remark, index) => (
            <RemarkCard key={index} {...remark} />
          ))}
        </div>
      )}
      {diffs.map((diff, index) => (
        <CaseFile key={index} diff={diff} remarks={byFile.get(index)} />
      ))}
    </>
  );
}
