import { useState } from "react";
import { count } from "../ui/format";
import { hrefOf, titleOf, useEpisodes, type Kept, type Move } from "./episodes";
import type { Source } from "./PlayPage";
import { isUpload } from "./uploads";

const AT_FIRST = 3;

export function RecentEpisodes({ source }: { source: Source }) {
  const [showsAll, setShowsAll] = useState(false);
  const episodes = useEpisodes().filter((kept) => (isUpload(kept.taskId) ? "upload" : kept.environment) === source);
  if (!episodes.length) return null;
  return (
    <section className="card" aria-label="Your episodes">
      <div className="bar">
        <h2 className="spacer">Your episodes</h2>
        {episodes.length > AT_FIRST && (
          <button className="link" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Show fewer" : `Show all ${episodes.length}`}
          </button>
        )}
      </div>
      <ul className="tasks">
        {episodes.slice(0, showsAll ? undefined : AT_FIRST).map((kept) => (
          <Entry key={hrefOf(kept)} kept={kept} />
        ))}
      </ul>
    </section>
  );
}

function Entry({ kept }: { kept: Kept }) {
  const last = kept.moves.at(-1) as Move;
  const { score, solved } = last.info;
  return (
    <li>
      <a className="entry" href={hrefOf(kept)}>
        <span className="spacer">{titleOf(last)}</span>
        <span className="muted">{count(kept.moves.length - 1, "step")}</span>
        <span className={`tag ${solved ? "good" : solved === false ? "bad" : ""}`}>
          {typeof score === "number" ? `score ${score.toFixed(2)}` : "under way"}
        </span>
      </a>
    </li>
  );
}
