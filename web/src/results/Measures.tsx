/** The parts that tables and charts of scores share. */
import type { ReactNode } from "react";
import type { Schema } from "../api/types";
import { capitalised } from "../ui/format";
import { written } from "./units";

/** A name that opens to say what it means. */
export function Term({ meaning, children }: { meaning: string; children: ReactNode }) {
  return (
    <details className="term">
      <summary>{children}</summary>
      <p>{meaning}</p>
    </details>
  );
}

export function MetricName({ metric }: { metric: Schema["MetricInfo"] }) {
  return (
    <Term meaning={`${metric.meaning} ${metric.more_is_better ? "More" : "Less"} is better.`}>
      {capitalised(metric.title)}
    </Term>
  );
}

/** It has a label, since a cell takes no name from a `details` in it. */
export function MetricHeader({ metric }: { metric: Schema["MetricInfo"] }) {
  return (
    <th scope="row" aria-label={capitalised(metric.title)}>
      <MetricName metric={metric} />
    </th>
  );
}

interface EstimateProps {
  estimate?: Partial<Schema["MetricEstimate"]>;
  unit: string;
  /** What stands before a value above 0. */
  plus?: string;
}

export function Estimate({ estimate: { value, low, high } = {}, unit, plus }: EstimateProps) {
  if (value == null) return <span className="muted">unknown</span>;
  return (
    <>
      {written(unit, value, plus)}
      {low != null && high != null && low < high && (
        <>
          {" "}
          <small className="muted interval">
            ({written(unit, low)} to {written(unit, high)})
          </small>
        </>
      )}
    </>
  );
}

interface TableProps {
  label: string;
  columns: string[];
  /** The last columns, with what each means. */
  baselines: Record<string, string>;
  children: ReactNode;
}

export function MeasureTable({ label, columns, baselines, children }: TableProps) {
  return (
    <div className="scrolling" role="group" aria-label={label} tabIndex={0}>
      <table className="ruled measures">
        <thead>
          <tr>
            <th scope="col">Measure</th>
            {columns.map((name, index) => (
              <th key={index} scope="col">
                {name}
              </th>
            ))}
            {Object.entries(baselines).map(([name, meaning]) => (
              <th key={name} scope="col" aria-label={name}>
                <Term meaning={meaning}>{name}</Term>
              </th>
            ))}
          </tr>
        </thead>
        {children}
      </table>
    </div>
  );
}
