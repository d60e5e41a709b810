import { useRef, useState } from "react";
import { requestReview } from "../api/client";
import type { ReviewReport, ServerInfo } from "../api/types";
import { useWork } from "../api/useWork";
import { Busy, Problem } from "../ui/Notices";
import { Report } from "./Report";
import { ReviewForm } from "./ReviewForm";

export function ReviewPage({ server }: { server: ServerInfo }) {
  const [report, setReport] = useState<ReviewReport>();
  const [progress, setProgress] = useState("");
  const request = useRef<AbortController>(null);
  const { isBusy, error, run } = useWork();

  function review(makeForm: () => FormData) {
    const { signal } = (request.current = new AbortController());
    setProgress("Sending");
    void run(() =>
      requestReview(makeForm(), signal, setProgress).then(setReport, (failure) => {
        if (!signal.aborted) throw failure;
      }),
    );
  }

  return (
    <>
      <div hidden={!!report} className="stack medium">
        <div>
          <h1>Review a change</h1>
          <p className="muted">Findings appear in the diff, each with its reason and its evidence.</p>
        </div>
        <ReviewForm server={server} isBusy={isBusy} onSubmit={review} />
        {isBusy && (
          <div className="notice">
            <Busy>{progress}</Busy>
            <button onClick={() => request.current?.abort()}>Cancel</button>
          </div>
        )}
        <Problem error={error} />
      </div>
      {report && (
        <Report report={report}>
          <button onClick={() => setReport(undefined)}>Review another change</button>
        </Report>
      )}
    </>
  );
}
