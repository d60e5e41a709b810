import type { ReactNode } from "react";
import type { ServerInfo } from "../api/types";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";

export interface EpisodeProps {
  taskId: string;
  server: ServerInfo;
  /** The controls that end the episode. */
  children: ReactNode;
}

export function EpisodeHeading({ title, taskId, children }: Omit<EpisodeProps, "server"> & { title?: string }) {
  const heading = useFocusOnArrival<HTMLHeadingElement>();
  return (
    <div className="row apart">
      <div>
        <h1 ref={heading} tabIndex={-1}>
          {title || "Episode"}
        </h1>
        <p className="path muted">{taskId}</p>
      </div>
      <div className="row">{children}</div>
    </div>
  );
}
