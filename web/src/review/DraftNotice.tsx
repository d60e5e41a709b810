import { useRoute } from "../route";
import { useSignal } from "../signal";
import { KEPT_DAYS, stored } from "../storage/store";
import { draftKey, readDraft } from "./drafts";
import { jobs, reviewAddress, REVIEWS, type KeptReview } from "./reviews";

/** Says what became of the draft that an address names, where the form alone would not show it. */
export function DraftNotice({ id }: { id: string }) {
  const entries = useSignal(stored);
  const job = useSignal(jobs)[id];
  const { query } = useRoute();
  if (job || !query.draft) return null;
  if (readDraft(id).isUnfinished) {
    return (
      <p className="notice warning">
        The review was not finished in this tab: a reload ends it. Your input is all here, so you can start it again.
      </p>
    );
  }
  const isKept = entries.has(`${draftKey(id)}title`);
  const [newest] = [...entries]
    .filter(([key, { value }]) => key.startsWith(REVIEWS) && (value as KeptReview).draft === id)
    .sort(([, one], [, other]) => other.written - one.written);
  if (newest && (!isKept || readDraft(id).review)) {
    return (
      <p className="notice">
        {isKept ? "This has been reviewed." : "This has been reviewed. Its input held a secret, so it was not kept."}
        <a href={reviewAddress(newest[0].slice(REVIEWS.length))}>Open the review</a>
      </p>
    );
  }
  if (isKept) return null;
  return (
    <p className="notice">
      This browser does not have that draft. A draft stays in the browser where it was typed, for {KEPT_DAYS} days or
      until it is removed. You can begin again here.
    </p>
  );
}
