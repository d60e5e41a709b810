import { useEffect, useState } from "react";
import { call } from "../api/client";
import type { Schema } from "../api/types";
import { href } from "../route";
import { capitalised, count, moment } from "../ui/format";
import { Busy, Empty, Problem } from "../ui/Notices";
import { RunView } from "./RunView";
import { written } from "./units";
import { useListing } from "./useListing";

type Run = Schema["RunEntry"];
/** Null for a run that could not be read. */
type Summaries = Record<string, Schema["RunSummary"] | null>;

export function Runs({ chosen }: { chosen?: string }) {
  const list = useListing<Schema["RunList"]>("/api/runs");
  const summaries = useSummaries(list.data?.runs);
  if (list.error) return <Problem error={list.error} onRetry={list.reload} />;
  if (!list.data) return <Busy />;
  const { runs } = list.data;
  if (!runs.length) {
    return (
      <Empty title="No benchmark has been run">
        <p>This scores the builtin reviewer on the bundled cases, in a few seconds:</p>
        <pre>reviewlab bench run</pre>
        <p>
          For runs that you wrote elsewhere, start the server with <code>--results FOLDER</code>.
        </p>
        <button onClick={list.reload}>Look again</button>
      </Empty>
    );
  }
  const shown = chosen ? runs.find((run) => run.id === chosen) : runs[0];
  return (
    <div className="columns">
      <nav className="card side" aria-label="Runs">
        {runs.map((run) => (
          <a key={run.id} className="entry run" aria-current={run === shown} href={href(["results", run.id])}>
            <strong>{run.name}</strong>
            <Summary summary={summaries[run.id]} />
            <small className="muted">
              {moment(run.modified)} · {run.file}
            </small>
          </a>
        ))}
      </nav>
      {shown ? (
        <RunView
          key={shown.id + shown.modified}
          run={shown}
          caseSet={summaries[shown.id]?.case_set}
          others={runs.filter((run) => run !== shown)}
        />
      ) : (
        <Empty title="There is no such run">
          <p>Its file may have been moved or renamed. Choose one from the list.</p>
          <button onClick={list.reload}>Look again</button>
        </Empty>
      )}
    </div>
  );
}

/** Asked for one at a time, since each grades a whole run and a browser has few connections. */
function useSummaries(runs?: Run[]) {
  const [summaries, setSummaries] = useState<Summaries>({});
  useEffect(() => {
    const control = new AbortController();
    async function load() {
      for (const { id } of runs ?? []) {
        const path = `/api/runs/${id}/summary`;
        const summary = await call<Schema["RunSummary"]>(path, { signal: control.signal }).catch(() => null);
        if (control.signal.aborted) return;
        setSummaries((known) => ({ ...known, [id]: summary }));
      }
    }
    void load();
    return () => control.abort();
  }, [runs]);
  return summaries;
}

function Summary({ summary }: { summary?: Summaries[string] }) {
  if (!summary) return <span className="muted">{summary === null ? "Could not be read" : "Grading…"}</span>;
  const { measure, score, scored, cases, case_set } = summary;
  return (
    <>
      <span>{measure && score !== null ? `${capitalised(measure)}: ${written("share", score)}` : "No score"}</span>
      <span className="muted">
        {scored < cases && `${scored.toLocaleString("en")} of `}
        {count(cases, "case")}
        {case_set && ` of ${case_set}`}
      </span>
    </>
  );
}
