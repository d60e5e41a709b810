import type { RunReport, Schema } from "../api/types";
import { Choice } from "../ui/Choice";
import { capitalised, count } from "../ui/format";
import { Estimate, MeasureTable, MetricHeader } from "./Measures";
import type { RunPlace } from "./useRunPlace";

const NOTES: Record<string, string> = {
  category: "The clean cases count under each category.",
  basis: "A case's basis is where its labels came from.",
};

export function ScoreTable({ run, place }: { run: RunReport; place: RunPlace }) {
  const facets = Object.keys(run.by).filter((name) => Object.keys(run.by[name] ?? {}).length);
  const facet = facets.find((name) => name === place.query.by) ?? "overall";
  const groups = run.by[facet] ?? {
    [run.reversed ? "Forward in time" : "All"]: run.overall,
    ...(run.reversed && { "Reversed fixes, which count in no other total": run.reversed }),
  };
  return (
    <section className="card">
      <div className="bar">
        <h3 className="spacer">Beside the trivial baselines</h3>
        <Choice
          label="Group"
          options={Object.fromEntries(["overall", ...facets].map((name) => [name, capitalised(name)]))}
          value={facet}
          onChange={(by) => place.go({ by: by === "overall" ? null : by })}
        />
      </div>
      <MeasureTable label="Table of scores" columns={[run.name]} baselines={run.baselines}>
        {Object.entries(groups).map(([name, group]) => (
          <Group key={name} name={name} group={group} metrics={run.metrics} />
        ))}
      </MeasureTable>
      <p className="reason facts">
        In brackets: 95% intervals, from resampling {run.resampled}. {NOTES[facet]}
      </p>
    </section>
  );
}

function Group({
  name,
  group,
  metrics,
}: {
  name: string;
  group: Schema["GroupScores"];
  metrics: RunReport["metrics"];
}) {
  const columns = [group, ...Object.values(group.baselines)];
  const known = Object.entries(metrics).filter(([key]) => columns.some((one) => one.metrics[key]?.value != null));
  return (
    <tbody>
      <tr className="group">
        <th scope="rowgroup" colSpan={columns.length + 1}>
          {name}: {count(group.counts.cases ?? 0, "case")}
        </th>
      </tr>
      {known.map(([key, metric]) => (
        <tr key={key}>
          <MetricHeader metric={metric} />
          {columns.map((scores, index) => (
            <td key={index}>
              <Estimate estimate={scores.metrics[key]} unit={metric.unit} />
            </td>
          ))}
        </tr>
      ))}
    </tbody>
  );
}
