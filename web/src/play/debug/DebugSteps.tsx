import { useMemo } from "react";
import type { DebugAction, Hunk, Schema } from "../../api/types";
import { linesOf } from "../../diff/blocks";
import { capitalised } from "../../ui/format";
import { Prose } from "../../ui/Prose";
import { Timeline } from "../Timeline";
import type { Episode } from "../useEpisode";
import { Edits } from "./Edits";

type Move = Schema["DebugMove"];

const MOST_ERRORS = 3;

function titleOf(action: DebugAction | null) {
  if (!action) return "Refused";
  const subject = action.command || action.text || action.path || action.tests?.join(" ") || "";
  return `${capitalised(action.delete ? "delete" : (action.action_type ?? ""))} ${subject}`;
}

export function DebugSteps({ episode, agents }: { episode: Episode<Move>; agents: string[] }) {
  return (
    <Timeline
      episode={episode}
      agents={agents}
      titleOf={(move) => titleOf(move.action)}
      detailsOf={(move) => <Details move={move} />}
    />
  );
}

/** Without the indentation that all its lines share, for which the column has no room. */
function dedented(hunk: Hunk): Hunk {
  const depths = hunk.lines.map((line) => line.slice(1).search(/\S/)).filter((depth) => depth >= 0);
  const shared = depths.reduce((least, depth) => Math.min(least, depth), depths[0] ?? 0);
  return { ...hunk, lines: hunk.lines.map((line) => line.charAt(0) + line.slice(1 + shared)) };
}

function Details({ move: { action, edits, observation } }: { move: Move }) {
  const { feedback, errors, output, kind } = observation;
  const narrow = useMemo(() => edits.map((edit) => ({ ...edit, hunks: edit.hunks.map(dedented) })), [edits]);
  return (
    <>
      <Edits edits={narrow} showsPaths={kind === "repository" && !action?.path} />
      <p className="muted">
        <Prose text={linesOf(feedback)[0] ?? ""} />
      </p>
      {errors.slice(0, MOST_ERRORS).map((error, index) => (
        <p className="path removed" key={index}>
          {error}
        </p>
      ))}
      {output && action?.action_type !== "edit" && (
        <details>
          <summary>Output</summary>
          <pre>{output}</pre>
        </details>
      )}
    </>
  );
}
