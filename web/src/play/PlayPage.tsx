import { lazy, Suspense, useState } from "react";
import type { ServerInfo } from "../api/types";
import { Choice } from "../ui/Choice";
import { Busy, Empty } from "../ui/Notices";
import { ReviewEpisode } from "./ReviewEpisode";
import { TaskList } from "./TaskList";
import { UploadForm } from "./UploadForm";

const DebugEpisode = lazy(() => import("./DebugEpisode"));

const SOURCES = { review: "Review", debug: "Debugging", upload: "Your own files" };

interface Game {
  environment: "review" | "debug";
  taskId: string;
  round: number;
}

export default function PlayPage({ server }: { server: ServerInfo }) {
  const [source, setSource] = useState<keyof typeof SOURCES>("review");
  const [game, setGame] = useState<Game>();
  const begin = (environment: Game["environment"]) => (taskId: string) => setGame({ environment, taskId, round: 0 });

  if (game) {
    const Episode = game.environment === "review" ? ReviewEpisode : DebugEpisode;
    return (
      <Suspense fallback={<Busy />}>
        <Episode key={game.round} taskId={game.taskId} server={server}>
          <button onClick={() => setGame({ ...game, round: game.round + 1 })}>Start again</button>
          <button onClick={() => setGame(undefined)}>All tasks</button>
        </Episode>
      </Suspense>
    );
  }
  return (
    <div className="stack medium">
      <div className="row apart">
        <div>
          <h1>Play an episode</h1>
          <p className="muted">You see what an agent sees, and earn what it would. Or watch one play.</p>
        </div>
        <Choice label="Tasks" options={SOURCES} value={source} onChange={setSource} />
      </div>
      {source === "review" && (
        <>
          <TaskList base="/api" onPick={begin("review")} />
          <p className="muted">Two tasks with one title are twins: one has a defect, and only the code says which.</p>
        </>
      )}
      {source === "upload" && <UploadForm server={server} onUploaded={begin("review")} />}
      {source === "debug" &&
        (server.sandbox ? (
          <TaskList base="/api/debug" onPick={begin("debug")} />
        ) : (
          <Empty title="This server cannot run code">
            <p>
              Debugging needs a sandbox. On the server, <code>reviewlab doctor</code> says what is missing.
            </p>
          </Empty>
        ))}
    </div>
  );
}
