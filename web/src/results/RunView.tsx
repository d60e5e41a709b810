import { useCallback, useState } from "react";
import type { RunReport, Schema } from "../api/types";
import { useResource } from "../api/useResource";
import { Choice } from "../ui/Choice";
import { capitalised, count, percent } from "../ui/format";
import { Busy, Problem } from "../ui/Notices";
import { Cases } from "./Cases";
import { Chart } from "./Chart";
import { calibrationPlot, scoresPlot } from "./plots";

const UNITS: Record<string, (value: number) => string> = {
  share: percent,
  score: (value) => value.toFixed(3),
  dollars: (value) => `$${value.toFixed(4)}`,
  seconds: (value) => `${value.toFixed(2)} s`,
};

export function RunView({ id }: { id: string }) {
  const path = `/api/runs/${encodeURIComponent(id)}`;
  const { data: run, error, reload } = useResource<RunReport>(path);
  if (error) return <Problem error={error} onRetry={reload} />;
  if (!run) return <Busy>Grading the run</Busy>;
  return (
    <div className="stack">
      <div>
        <h2 className="large">{run.name}</h2>
        <p className="muted">
          {count(run.scored, "case")} scored, {run.failed} failed and {run.not_run} not run. Intervals are 95%, from
          resampling {run.resampled}.{run.judge && ` Judged by ${run.judge}.`}
        </p>
      </div>
      <Plots run={run} />
      <Scores run={run} />
      <Cases path={`${path}/cases`} />
    </div>
  );
}

function Plots({ run }: { run: RunReport }) {
  const scores = useCallback((width: number) => scoresPlot(run, width), [run]);
  const calibration = useCallback((width: number) => calibrationPlot(run.reliability, width), [run]);
  return (
    <div className="pair">
      <Chart
        title="Scores"
        caption="With their intervals. For false alarms and blocks, less is better."
        draw={scores}
      />
      {run.reliability.length > 0 && (
        <Chart title="Calibration" caption="On the diagonal, confidence equals precision." draw={calibration} />
      )}
    </div>
  );
}

function Scores({ run }: { run: RunReport }) {
  const [facet, setFacet] = useState("overall");
  const facets = Object.fromEntries(["overall", ...Object.keys(run.by)].map((name) => [name, capitalised(name)]));
  const columns = Object.entries<Schema["RunScores"]>(
    run.by[facet] ?? { [run.name]: run.overall, ...run.overall.baselines },
  );
  const metrics = Object.entries(run.metrics).filter(([name]) => run.overall.metrics[name]?.value != null);
  return (
    <section className="card">
      <div className="bar">
        <h3 className="spacer">{facet === "overall" ? "Beside the trivial baselines" : `By ${facet}`}</h3>
        <Choice label="Group" options={facets} value={facet} onChange={setFacet} />
      </div>
      <div className="scrolling" role="group" aria-label="Table of scores" tabIndex={0}>
        <table className="ruled">
          <thead>
            <tr>
              <th scope="col">Measure</th>
              {columns.map(([name]) => (
                <th key={name} scope="col" className="number">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {metrics.map(([metric, { title, unit }]) => (
              <tr key={metric}>
                <th scope="row">{capitalised(title)}</th>
                {columns.map(([name, scores]) => (
                  <Estimate key={name} estimate={scores.metrics[metric]} written={UNITS[unit] ?? String} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

function Estimate({ estimate, written }: { estimate?: Schema["MetricEstimate"]; written: (value: number) => string }) {
  if (estimate?.value == null) return <td className="number muted">unknown</td>;
  const { value, low, high } = estimate;
  return (
    <td className="number">
      {low !== null && high !== null && low < high && (
        <small className="muted">
          {written(low)}–{written(high)}
        </small>
      )}{" "}
      {written(value)}
    </td>
  );
}
