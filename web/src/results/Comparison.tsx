import type { RunReport, Schema } from "../api/types";
import { useResource } from "../api/useResource";
import { count } from "../ui/format";
import { Busy, Problem } from "../ui/Notices";
import { Estimate, MeasureTable, MetricHeader, Term } from "./Measures";
import type { RunPlace } from "./useRunPlace";

const TONES: Record<string, string> = { better: "good", worse: "bad" };

/** Who did better. The first is the one that matters most. */
export function Standings({ label, standings }: { label: string; standings: Schema["Standing"][] }) {
  const [first, ...rest] = standings;
  if (!first) return null;
  return (
    <section className={`notice ${TONES[first.verdict] ?? ""}`} aria-label={label}>
      <div>
        <strong>{first.sentence}</strong>
        {rest.map(({ sentence }) => (
          <p key={sentence}>{sentence}</p>
        ))}
        <Term
          meaning={`${first.meaning} Both sides are scored on the same cases, and a difference is clear if its 95% interval excludes 0.`}
        >
          What is {first.measure}, and what is clear?
        </Term>
      </div>
    </section>
  );
}

export function Comparison({ run, place, other }: { run: RunReport; place: RunPlace; other: string }) {
  const path = `${place.api}/against/${encodeURIComponent(other)}`;
  const { data, error, reload } = useResource<Schema["RunDifferences"]>(path);
  if (error) return <Problem error={error} onRetry={reload} />;
  if (!data) return <Busy>Comparing the runs</Busy>;
  const [own = "", theirs = ""] = data.names;
  return (
    <>
      <Standings label="Against the other run" standings={data.standing ? [data.standing] : []} />
      <section className="card">
        <h3 className="bar">On the {count(data.paired, "case")} that both answered</h3>
        <MeasureTable label="Table of differences" columns={[own, theirs, "Difference"]} baselines={run.baselines}>
          <tbody>
            {Object.entries(run.metrics).map(([key, metric]) => {
              const difference = data.differences[key];
              if (!difference?.values.slice(0, 2).some((value) => value !== null)) return null;
              const cells = difference.values.map((value, index) => (
                <td key={index}>
                  <Estimate estimate={{ value }} unit={metric.unit} />
                </td>
              ));
              return (
                <tr key={key}>
                  <MetricHeader metric={metric} />
                  {cells.slice(0, 2)}
                  <td>
                    <Estimate estimate={difference.change} unit={metric.unit.replace("share", "points")} plus="+" />{" "}
                    {difference.verdict !== "unknown" && (
                      <span className={`tag ${TONES[difference.verdict] ?? ""}`}>{difference.verdict}</span>
                    )}
                  </td>
                  {cells.slice(2)}
                </tr>
              );
            })}
          </tbody>
        </MeasureTable>
        <p className="reason facts">
          A difference is {own} less {theirs}, in points for a share, with its paired 95% interval.
          {data.left_out > 0 &&
            ` Left out: ${count(data.left_out, "case")}, as reversed, or as failed, missing or different in one run.`}
        </p>
      </section>
    </>
  );
}
