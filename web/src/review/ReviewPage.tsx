import { useMemo } from "react";
import type { ServerInfo } from "../api/types";
import { useRoute } from "../route";
import { newId } from "../storage/local";
import { History } from "./History";
import { ReviewForm } from "./ReviewForm";
import { StoredReview } from "./StoredReview";

/** `#/review` is a new form, `#/review?draft=ID` one that has been typed in, and `#/review/ID` a review. */
export function ReviewPage({ server }: { server: ServerInfo }) {
  const { path, query } = useRoute();
  const draftId = useMemo(() => query.draft ?? newId(), [query]);
  if (path[0]) return <StoredReview key={path[0]} id={path[0]} />;
  return (
    <div className="stack medium">
      <div>
        <h1>Review a change</h1>
        <p className="muted">Findings appear in the diff, each with its reason and its evidence.</p>
      </div>
      <ReviewForm key={draftId} id={draftId} server={server} />
      <History shownDraft={draftId} />
    </div>
  );
}
