import { useState } from "react";
import type { Schema } from "../api/types";
import { useResource } from "../api/useResource";
import { Choice } from "../ui/Choice";
import { Busy, Problem } from "../ui/Notices";
import { Prose } from "../ui/Prose";

type Case = Schema["CaseResult"];

const PAGE = 500;
const FILTERS = { all: "All", missed: "Missed", extra: "Extra", failed: "Failed" };

const passes = (result: Case, filter: keyof typeof FILTERS) =>
  filter === "all" || (filter === "failed" ? result.failure !== null : result[filter].length > 0);

export function Cases({ path }: { path: string }) {
  const [offset, setOffset] = useState(0);
  const [filter, setFilter] = useState<keyof typeof FILTERS>("all");
  const { data, error, reload } = useResource<Schema["CaseResults"]>(`${path}?offset=${offset}&limit=${PAGE}`);
  const cases = data?.cases.filter((result) => passes(result, filter));
  return (
    <section className="card cases" aria-label="Cases">
      <div className="bar">
        <h3 className="spacer">Cases</h3>
        <Choice label="Show" options={FILTERS} value={filter} onChange={setFilter} />
      </div>
      <Problem error={error} onRetry={reload} />
      {!data && !error && <Busy />}
      {cases?.length === 0 && <p className="reason muted">None of these cases is of that kind.</p>}
      {cases?.map((result) => (
        <CaseRow key={result.id} result={result} />
      ))}
      {data && (offset > 0 || data.has_more) && (
        <div className="bar below">
          <span className="spacer muted">
            Cases {offset + 1} to {offset + data.cases.length}
          </span>
          <button disabled={offset === 0} onClick={() => setOffset(offset - PAGE)}>
            Previous
          </button>
          <button disabled={!data.has_more} onClick={() => setOffset(offset + PAGE)}>
            Next
          </button>
        </div>
      )}
    </section>
  );
}

function CaseRow({ result }: { result: Case }) {
  const groups = [
    ["matched", "reviewed", result.matches],
    ["missed", "failed", result.missed],
    ["extra", "major", result.extra],
  ] as const;
  const [first] = groups.flatMap(([, , pairings]) => pairings);
  return (
    <details>
      <summary>
        <span className="path">{result.id}</span>
        <span className="gist spacer muted">{(first?.label ?? first?.finding)?.text}</span>
        {result.failure !== null && <span className="tag failed">failed</span>}
        {groups.map(
          ([name, tone, pairings]) =>
            pairings.length > 0 && (
              <span key={name} className={`tag ${tone}`}>
                {pairings.length} {name}
              </span>
            ),
        )}
        {result.kind === "clean" && <span className="tag">clean</span>}
      </summary>
      <p className="reason muted">
        {result.failure ?? `Decision: ${result.decision ?? "none"}. Expected: ${result.expected ?? "not stated"}.`}
      </p>
      {groups.flatMap(([name, , pairings]) =>
        pairings.map(({ label, finding, why }, index) => (
          <div className="remark" key={name + index}>
            {label && <Remark kind="Label" remark={label} />}
            {finding && <Remark kind="Finding" remark={finding} />}
            <p className="facts">
              {name}: {why}
            </p>
          </div>
        )),
      )}
    </details>
  );
}

function Remark({ kind, remark }: { kind: string; remark: Schema["PlacedText"] }) {
  return (
    <p>
      <strong>{kind}</strong> <span className="path muted">{remark.place}</span> <Prose text={remark.text} />
    </p>
  );
}
