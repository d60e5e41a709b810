import { useEffect, useState } from "react";
import type { ReviewReport } from "../api/types";
import { href, navigate } from "../route";
import { KEPT_DAYS } from "../storage/store";
import { useStored } from "../storage/useStored";
import { Busy, Empty } from "../ui/Notices";
import { History } from "./History";
import { Report } from "./Report";
import { REVIEWS, type KeptReview } from "./reviews";

export function StoredReview({ id }: { id: string }) {
  const [kept] = useStored<KeptReview | undefined>(REVIEWS + id, undefined);
  const [report, setReport] = useState<ReviewReport | "unreadable">();
  useEffect(() => {
    if (kept) new Response(kept.report).json().then(setReport, () => setReport("unreadable"));
  }, [kept]);
  const another = <button onClick={() => navigate(href(["review"]))}>Review another change</button>;

  if (kept && report !== "unreadable") return report ? <Report report={report}>{another}</Report> : <Busy />;
  return (
    <div className="stack medium">
      <Empty title="This browser does not have that review">
        <p>
          A review stays in the browser that asked for it, for {KEPT_DAYS} days or until it is removed. Open the address
          there, or review the change again.
        </p>
        <p>
          To share a review, write it as one file with <code>reviewlab review --format html</code>.
        </p>
        {another}
      </Empty>
      <History />
    </div>
  );
}
