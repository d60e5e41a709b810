import type { Schema } from "../../api/types";
import { isTesting } from "../debug/Actions";
import { TestOutput, type TestRow } from "../debug/TestOutput";
import type { DebugEpisode } from "./useWorkspace";

export function RepositoryTests({ episode, hasDrafts }: { episode: DebugEpisode; hasDrafts: boolean }) {
  const { moves } = episode;
  const isRun = (move: Schema["DebugMove"]) => move.done || isTesting(move.action?.action_type);
  const last = moves.findLastIndex(isRun);
  const edited = moves.findLastIndex((move, at) => at <= last && move.edits.length);
  const runs = moves.filter((move, at) => at >= edited && isRun(move)).map((move) => move.observation);
  const isSolved = runs.some((run) => run.solved);
  // A fix that passes, and a submission, list no tests of their own.
  const listing = isSolved ? undefined : runs.findLast((run) => run.test_results.length || run.errors.length);
  const results = listing?.test_results ?? [];
  const others = (moves[0]?.observation.failing_tests ?? []).filter((name) =>
    results.every((one) => one.test !== name),
  );
  const rows: TestRow[] = [
    ...results.map(({ test, passed, message }) => ({ name: test, passed, failure: message })),
    ...others.map((name) => ({ name, passed: isSolved || undefined })),
  ];
  const isStale = last >= 0 && (hasDrafts || moves.slice(last + 1).some((move) => move.edits.length));
  const output = listing?.output || (results.length ? "" : listing?.errors.join("\n"));
  return (
    <TestOutput runs={runs} rows={rows} isStale={isStale} isRunning={episode.isBusy}>
      {output && <pre tabIndex={0}>{output}</pre>}
    </TestOutput>
  );
}
