import type { ReviewReport, Schema } from "../api/types";
import { lineRange } from "../diff/blocks";
import type { Mark } from "../diff/DiffView";
import { count } from "../ui/format";
import { Prose } from "../ui/Prose";

/** A file's lines that ran and did not, or why that is unknown. Missing if no test was run, or none is expected. */
type Tested = Schema["LinesRun"] | string | undefined;

const RAN: Mark = { sign: "✓", label: "A test ran this line", tone: "good" };
const MISSED: Mark = { sign: "✗", label: "No test ran this line", tone: "bad" };
const MOST_RANGES = 12;

export function testedIn({ line_coverage }: ReviewReport, path: string): Tested {
  const tables: Record<string, Tested>[] = line_coverage ? [line_coverage.files, line_coverage.unknown] : [];
  return tables.find((table) => Object.hasOwn(table, path))?.[path];
}

export function marksOf(tested: Tested) {
  if (typeof tested !== "object") return undefined;
  const marked = (lines: number[], mark: Mark) => lines.map((line) => [line, mark] as const);
  return new Map([...marked(tested.ran, RAN), ...marked(tested.missed, MISSED)]);
}

function listRanges(lines: number[]) {
  const starts = lines.filter((line, at) => lines[at - 1] !== line - 1);
  const ends = lines.filter((line, at) => lines[at + 1] !== line + 1);
  const ranges = starts.slice(0, MOST_RANGES).map((start, at) => lineRange(start, ends[at]));
  return ranges.join(", ") + (starts.length > MOST_RANGES ? " and more" : "");
}

export function TestedLines({ tested }: { tested: Tested }) {
  if (tested === undefined) return null;
  if (typeof tested === "string") {
    return (
      <p className="reason muted">
        Which lines the tests ran is unknown: <Prose text={tested} />.
      </p>
    );
  }
  const { ran, missed } = tested;
  if (!ran.length && !missed.length) return null;
  return (
    <p className="reason row">
      <span>
        <span className="mark good" aria-hidden>
          {RAN.sign}
        </span>{" "}
        The tests ran {ran.length} of {count(ran.length + missed.length, "changed line")} of code.
      </span>
      {missed.length > 0 && (
        <span>
          <span className="mark bad" aria-hidden>
            {MISSED.sign}
          </span>{" "}
          They missed {missed.length > 1 ? "lines" : "line"} {listRanges(missed)}.
        </span>
      )}
    </p>
  );
}
