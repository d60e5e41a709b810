import type { Schema } from "../../api/types";
import { linesOf } from "../../diff/blocks";
import { useStored } from "../../storage/useStored";
import { Prose } from "../../ui/Prose";
import { keyIn } from "../episodes";
import type { Episode } from "../useEpisode";
import { Actions, type TestingAction } from "./Actions";
import { DebugSteps } from "./DebugSteps";
import { DraftEditor } from "./DraftEditor";
import { pending, type CodeDraft } from "./drafts";
import { TestOutput, type TestRow } from "./TestOutput";

type Observation = Schema["DebugObservation"];

export interface TaskProps {
  episode: Episode<Schema["DebugMove"]>;
  observation: Observation;
  agents: string[];
}

export function FunctionTask({ episode, observation, agents }: TaskProps) {
  const [draft, setDraft] = useStored<CodeDraft | undefined>(keyIn(episode.address, "code"), undefined);
  const current = observation.current_code;
  const code = pending(draft, current)?.code ?? current;

  const act = (action_type: TestingAction) =>
    void episode.run(async () => {
      const move = await episode.step({ action_type, code });
      // What was typed meanwhile goes on from the code that was sent.
      if (move?.observation.current_code === code) setDraft((now) => now && { ...now, base: code });
    });

  const runs = episode.moves.filter((move) => move.action || move.done).map((move) => move.observation);
  const tested = runs.some((run) => run.current_code === code) ? code : runs.at(-1)?.current_code;
  const own = runs.filter((run) => run.current_code === tested);
  return (
    <div className="columns two">
      <div className="stack">
        <p className="card brief">
          <Prose text={observation.description} />
        </p>
        <section className="card" aria-label="Program">
          <DraftEditor
            path="program.py"
            current={current}
            draft={draft}
            isLocked={episode.latest?.done === true}
            onDraft={setDraft}
          />
          <Actions
            observation={observation}
            isSolved={observation.solved && code === current}
            canAct={episode.canAct}
            onAct={act}
          />
        </section>
        <TestOutput
          runs={own}
          rows={rowsOf(own.findLast((run) => run.results.length) ?? { ...observation, results: [] })}
          isStale={own.length > 0 && tested !== code}
          isRunning={episode.isBusy}
        />
      </div>
      <DebugSteps episode={episode} agents={agents} />
    </div>
  );
}

function rowsOf({ expected_output, visible_tests, results }: Observation): TestRow[] {
  return linesOf(expected_output)
    .slice(0, visible_tests.length)
    .map((name, index) => {
      const result = results[index];
      if (!result) return { name };
      const failure = (result.error ?? `returned ${result.actual}`) + (result.line ? ` (line ${result.line})` : "");
      return { name, passed: result.passed, failure, printed: result.output };
    });
}
