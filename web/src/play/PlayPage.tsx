import { lazy, useEffect } from "react";
import type { ServerInfo } from "../api/types";
import { href, navigate, useRoute } from "../route";
import { newId } from "../storage/local";
import { Boundary } from "../ui/Boundary";
import { Choice } from "../ui/Choice";
import { Empty, NoSuchPage } from "../ui/Notices";
import { hrefOf, useEpisodes, type Address } from "./episodes";
import { RecentEpisodes } from "./RecentEpisodes";
import { ReviewEpisode } from "./review/ReviewEpisode";
import { TaskList } from "./TaskList";
import { UploadForm } from "./UploadForm";
import { servedId } from "./uploads";

const DebugEpisode = lazy(() => import("./debug/DebugEpisode"));

const SOURCES = { review: "Review", debug: "Debugging", upload: "Your own files" };

export type Source = keyof typeof SOURCES;

/** `#/play/SOURCE` is a list, and `#/play/ENVIRONMENT/TASK?episode=ID` an episode. */
export default function PlayPage({ server }: { server: ServerInfo }) {
  const { path, query } = useRoute();
  const [source = "review", ...rest] = path;
  const taskId = rest.join("/");
  if (taskId && (source === "review" || source === "debug")) {
    if (!query.episode) return <ToEpisode environment={source} taskId={taskId} />;
    const address: Address = { environment: source, taskId, id: query.episode };
    const Episode = source === "review" ? ReviewEpisode : DebugEpisode;
    return (
      <Boundary>
        <Episode key={hrefOf(address)} address={address} server={server} />
      </Boundary>
    );
  }
  if (!taskId && Object.hasOwn(SOURCES, source)) return <Tasks source={source as Source} server={server} />;
  return <NoSuchPage href={href(["play"])}>All tasks</NoSuchPage>;
}

/** A task's own address leads to the episode that is under way on it, or else to a new one. */
function ToEpisode({ environment, taskId }: Omit<Address, "id">) {
  const last = useEpisodes().find(
    (kept) => kept.environment === environment && servedId(kept.taskId) === servedId(taskId),
  );
  const unfinished = last?.moves.at(-1)?.done ? undefined : last;
  useEffect(() => navigate(hrefOf(unfinished ?? { environment, taskId, id: newId() }), { replace: true }));
  return null;
}

function Tasks({ source, server }: { source: Source; server: ServerInfo }) {
  return (
    <div className="stack medium">
      <div className="row apart">
        <div>
          <h1>Play an episode</h1>
          <p className="muted">You see what an agent sees, and earn what it would. Or watch one play.</p>
        </div>
        <Choice label="Tasks" options={SOURCES} value={source} onChange={(next) => navigate(href(["play", next]))} />
      </div>
      {source === "upload" && <UploadForm server={server} />}
      <RecentEpisodes source={source} />
      {source === "debug" && !server.sandbox ? (
        <Empty title="This server cannot run code">
          <p>
            Debugging needs a sandbox. On the server, <code>reviewlab doctor</code> says what is missing.
          </p>
        </Empty>
      ) : (
        <TaskList key={source} source={source} server={server} />
      )}
      {source === "review" && (
        <p className="muted">Two tasks with one title are twins: one has a defect, and only the code says which.</p>
      )}
    </div>
  );
}
