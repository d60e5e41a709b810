import type { Schema } from "../../api/types";
import "../../styles/debugging.css";
import { EpisodeFrame, type EpisodeProps } from "../EpisodeFrame";
import { Outcome } from "../Outcome";
import { RepositoryTask } from "../repository/RepositoryTask";
import { useEpisode } from "../useEpisode";
import { FunctionTask } from "./FunctionTask";

type Move = Schema["DebugMove"];

export default function DebugEpisode({ address, server }: EpisodeProps) {
  const episode = useEpisode<Move>(address, server);
  const { latest } = episode;
  const Task = latest?.observation.kind === "repository" ? RepositoryTask : FunctionTask;
  return (
    <EpisodeFrame episode={episode}>
      {latest?.done && <DebugOutcome move={latest} />}
      {latest && <Task episode={episode} observation={latest.observation} agents={server.debug_agents} />}
    </EpisodeFrame>
  );
}

function DebugOutcome({ move: { info, observation } }: { move: Move }) {
  const ending = info as Schema["DebugFinalInfo"];
  return (
    <Outcome
      ending={ending}
      passMark="Pass mark: every test"
      summary={observation.feedback + (observation.hidden_test_fails ? " At least one hidden test fails." : "")}
      parts={Object.entries(ending.breakdown).map(([name, score]) => ({ name, score }))}
    />
  );
}
