import { createContext, use } from "react";
import type { Finding, ReviewReport, Schema } from "../api/types";
import { newLinesOf } from "../diff/blocks";
import { goTo } from "../diff/goTo";
import { count } from "../ui/format";
import { Prose } from "../ui/Prose";

/** For each changed file, the ids of the lines of its diff that a flow passes through. */
type FlowLines = Map<string, Map<number, string>>;

export const FlowContext = createContext<FlowLines>(new Map());

export const stepsOf = (finding: Finding) => finding.evidence.filter((piece) => piece.kind === "flow");

export function findFlowLines({ diffs, findings }: ReviewReport): FlowLines {
  const byPath = Map.groupBy(findings.flatMap(stepsOf), (step) => step.path);
  return new Map(
    diffs.map(({ path, hunks, after }, index) => {
      const lines = byPath.get(path)?.flatMap((step) => step.start_line ?? []) ?? [];
      // Of a pasted diff, only the lines in its hunks are known.
      const known = lines.length && !(after && hunks.length) ? newLinesOf(hunks) : undefined;
      const shown = lines.filter((line) => known?.has(line) ?? true);
      return [path, new Map(shown.map((line) => [line, `line-${index}-${line}`]))];
    }),
  );
}

/** A path from an input to a dangerous call. A step links to its line, if that is in the diff. */
export function Flow({ steps }: { steps: Schema["Evidence"][] }) {
  const changed = use(FlowContext);
  const files = new Set(steps.map((step) => step.path)).size;
  return (
    <details open={files > 1}>
      <summary>
        Data flow: {count(steps.length, "step")}
        {files > 1 && ` through ${files} files`}
      </summary>
      <ol className="flow" aria-label="Data flow">
        {steps.map(({ note, path, start_line, text }, index) => {
          const target = changed.get(path ?? "")?.get(start_line ?? 0);
          const place = `${path}:${start_line}`;
          return (
            <li key={index} className={index && path !== steps[index - 1]?.path ? "crossing" : undefined}>
              <div className="row">
                <span className="spacer">
                  <Prose text={note} />
                </span>
                {!changed.has(path ?? "") && <span className="tag">not in this change</span>}
                {target ? (
                  <button className="link path" onClick={() => goTo(target, "center")}>
                    {place}
                  </button>
                ) : (
                  <span className="path muted">{place}</span>
                )}
              </div>
              {text && <pre>{text}</pre>}
            </li>
          );
        })}
      </ol>
    </details>
  );
}
