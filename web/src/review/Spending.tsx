import type { ReviewReport, Schema } from "../api/types";
import { count } from "../ui/format";

type Usage = Schema["TimedUsage"];

const amount = (value: number | null) => value?.toLocaleString("en") ?? "unknown";
const dollars = (value: number | null) => (value === null ? "unknown" : `$${value.toFixed(4)}`);

const COLUMNS: Record<string, (usage: Usage) => string> = {
  Calls: (usage) => amount(usage.calls),
  Cached: (usage) => amount(usage.cached_calls),
  "Tokens in": (usage) => amount(usage.input_tokens),
  "Tokens out": (usage) => amount(usage.output_tokens),
  Cost: (usage) => dollars(usage.cost_usd),
  Time: (usage) => `${usage.seconds.toFixed(1)} s`,
};

/** What the models used, in all and each. */
export function Spending({ usage }: { usage: ReviewReport["usage"] }) {
  if (!usage.calls && !usage.cached_calls) return null;
  const cost = usage.cost_usd === null ? "cost unknown" : dollars(usage.cost_usd);
  const cached = usage.cached_calls ? ` and ${usage.cached_calls} from the cache` : "";
  return (
    <>
      <p>
        {count(usage.calls, "model call")}
        {cached}, {cost}, {usage.seconds.toFixed(1)} s.
      </p>
      <details className="spending">
        <summary>Cost by reviewer</summary>
        <div className="scrolling" role="group" aria-label="Table of costs" tabIndex={0}>
          <table className="ruled">
            <thead>
              <tr>
                <th scope="col">Reviewer</th>
                {Object.keys(COLUMNS).map((title) => (
                  <th key={title} scope="col" className="number">
                    {title}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {Object.entries(usage.reviewers ?? {}).map(([name, own]) => (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  {Object.entries(COLUMNS).map(([title, written]) => (
                    <td key={title} className="number">
                      {written(own)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </details>
    </>
  );
}
