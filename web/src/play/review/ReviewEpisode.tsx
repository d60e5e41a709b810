import type { ReviewAction, Schema } from "../../api/types";
import { useStored } from "../../storage/useStored";
import { capitalised, count } from "../../ui/format";
import { Prose } from "../../ui/Prose";
import { EpisodeFrame, type EpisodeProps } from "../EpisodeFrame";
import { keyIn } from "../episodes";
import { SideField } from "../SideField";
import { Timeline } from "../Timeline";
import { useEpisode } from "../useEpisode";
import { useReveal } from "../useReveal";
import { isWritten, type CommentDraft } from "./comments";
import { Explorer } from "./Explorer";
import { ReviewOutcome } from "./ReviewOutcome";
import { useViews, viewOf, type View } from "./useViews";
import { Viewer } from "./Viewer";

type Move = Schema["ReviewMove"];

const DECISIONS = ["approve", "reject", "escalate"] as const;

export function ReviewEpisode({ address, server }: EpisodeProps) {
  const episode = useEpisode<Move>(address, server);
  const { moves, latest, canAct, run, step } = episode;
  const views = useViews(episode);
  const [drafts, setDrafts] = useStored<CommentDraft[]>(keyIn(address, "comments"), []);
  const [viewer, reveal] = useReveal();

  const open = (view: View) => void views.open(view).then((isOpen) => isOpen && reveal());
  const send = (draft: CommentDraft, action: ReviewAction) =>
    void run(async () => {
      // A draft that was edited on its way is no longer the same object, and stays.
      if ((await step(action))?.action) setDrafts((all) => all.filter((one) => one !== draft));
    });
  function follow(move: Move) {
    const view = viewOf(move);
    // Whoever is writing a comment keeps its form.
    if (view && !document.activeElement?.closest(".composer")) views.show(view);
  }

  const comments = moves.flatMap(({ action }) => (action?.action_type === "comment" ? [action] : []));
  const unsent = drafts.filter(isWritten);
  return (
    <EpisodeFrame episode={episode}>
      {latest?.done && (
        <ReviewOutcome ending={latest.info as Schema["ReviewFinalInfo"]} sent={comments} unsent={unsent} />
      )}
      {latest && (
        <div className="columns three">
          <Explorer
            observation={latest.observation}
            shown={views.shown}
            drafts={drafts}
            isSeen={views.isSeen}
            onOpen={open}
          >
            <SideField address={address} label="Search the files" onEnter={(name) => open({ kind: "search", name })} />
          </Explorer>
          <div className="stack">
            <Brief observation={latest.observation} />
            <div className="pane" ref={viewer}>
              <Viewer
                event={views.shown}
                comments={comments}
                drafts={drafts}
                canAct={canAct}
                isOver={latest.done}
                onDrafts={setDrafts}
                onSend={send}
                onOpen={(name) => open({ kind: "file", name })}
              />
            </div>
            {!latest.done && unsent.length > 0 && (
              <p className="notice warning">{count(unsent.length, "unsent comment")} would not be graded.</p>
            )}
            {!latest.done && (
              <div className="row" role="group" aria-label="Decide">
                <span className="spacer muted">A decision ends the episode.</span>
                {DECISIONS.map((decision) => (
                  <button
                    key={decision}
                    className={decision}
                    disabled={!canAct}
                    onClick={() => void run(() => step({ action_type: decision }))}
                  >
                    {capitalised(decision)}
                  </button>
                ))}
              </div>
            )}
          </div>
          <Timeline
            episode={episode}
            agents={server.agents}
            titleOf={(move) => move.observation.latest_event.title}
            detailsOf={({ action }) =>
              action?.action_type === "comment" && (
                <p className="muted">
                  <Prose text={action.text ?? ""} />
                </p>
              )
            }
            onAgentMove={follow}
          />
        </div>
      )}
    </EpisodeFrame>
  );
}

function Brief({ observation }: { observation: Schema["ReviewObservation"] }) {
  const { summary, title, issue_title, issue_body, mode } = observation;
  const issue = [issue_title !== title && issue_title, issue_body !== summary && issue_body].filter(Boolean).join(": ");
  if (!summary && !issue && mode === "graded") return null;
  return (
    <section className="card brief" aria-label="About the change">
      {summary && summary !== title && (
        <p>
          <Prose text={summary} />
        </p>
      )}
      {issue && (
        <p>
          <span className="tag">issue</span> <Prose text={issue} />
        </p>
      )}
      {mode === "review_only" && <p className="muted">This change has no labels, so the score is coverage alone.</p>}
    </section>
  );
}
