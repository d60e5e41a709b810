import type { ReactNode } from "react";
import { ApiError } from "../api/client";
import type { ServerInfo } from "../api/types";
import { href, navigate } from "../route";
import { newId } from "../storage/local";
import { count } from "../ui/format";
import { Busy, Empty, Problem } from "../ui/Notices";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";
import { hrefOf, titleOf, useEpisodes, type Address } from "./episodes";
import { isUpload } from "./uploads";
import type { Episode } from "./useEpisode";

export interface EpisodeProps {
  address: Address;
  server: ServerInfo;
}

type Shared = Omit<Episode, "step" | "stepBy">;

/** What every kind of episode has around it: its title, the ways out, and what has gone wrong. */
export function EpisodeFrame({ episode, children }: { episode: Shared; children: ReactNode }) {
  const { address, latest, error, isBusy, isLost, wasOpened, open } = episode;
  const refusal = latest?.agent || latest?.done ? null : latest?.observation.error;
  const heading = useFocusOnArrival<HTMLHeadingElement>();
  const other = useEpisodes().find(({ id, taskId }) => taskId === address.taskId && id !== address.id);
  return (
    <div className="stack">
      <div className="row apart">
        <div>
          <h1 ref={heading} tabIndex={-1}>
            {(latest && titleOf(latest)) || "Episode"}
          </h1>
          {!isUpload(address.taskId) && <p className="path muted">{address.taskId}</p>}
        </div>
        <div className="row">
          {other && <a href={hrefOf(other)}>Your other episode</a>}
          <button onClick={() => navigate(hrefOf({ ...address, id: newId() }))}>Start again</button>
          <button onClick={() => navigate(href(["play", isUpload(address.taskId) ? "upload" : address.environment]))}>
            All tasks
          </button>
        </div>
      </div>
      {isLost && latest && <Expired episode={episode} />}
      <Problem error={error} onRetry={latest ? undefined : open} />
      <Problem error={refusal ? new ApiError(refusal) : undefined} />
      {!latest &&
        !error &&
        (wasOpened && !isBusy ? (
          <Empty title="This browser no longer keeps this episode">
            <button onClick={() => void open()}>Open it again</button>
          </Empty>
        ) : (
          <Busy />
        ))}
      {children}
    </div>
  );
}

function Expired({ episode: { moves, latest, isBusy, resume } }: { episode: Shared }) {
  const steps = moves.length - 1;
  return (
    <div className="notice warning expired" role="alert">
      <div>
        <strong>This episode has expired on the server</strong>
        <p>
          It was idle for too long, made room for others, or the server was restarted. Your work is kept here.{" "}
          {steps > 0 && `Resuming takes its ${count(steps, "step")} again`}
          {steps > 0 && (latest?.done ? ", so that its files can be opened." : ".")}
        </p>
      </div>
      <button className="primary" aria-disabled={isBusy} onClick={() => void resume()}>
        Resume
      </button>
    </div>
  );
}
