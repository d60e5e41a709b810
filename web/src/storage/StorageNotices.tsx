import { useEffect } from "react";
import { useSignal } from "../signal";
import { offerUndo } from "../ui/Undo";
import { forget, KEPT_DAYS, saveAgain, stored, unsaved } from "./store";

const REASONS = {
  full: ["This browser's storage is full", "Remove some earlier reviews to make room."],
  refused: ["This browser does not let the page store anything", "To keep it, allow site data for this address."],
};

const askBeforeLeaving = (event: Event) => event.preventDefault();

export function StorageWarning() {
  const [reason] = useSignal(unsaved).values();
  useEffect(() => {
    if (!reason) return;
    addEventListener("beforeunload", askBeforeLeaving);
    return () => removeEventListener("beforeunload", askBeforeLeaving);
  }, [reason]);
  if (!reason) return null;
  const [cause, remedy] = REASONS[reason];
  return (
    <div className="notice warning unsaved" role="alert">
      <div>
        <strong>{cause}</strong>
        <p>You can go on, but a reload would lose your latest work. {remedy}</p>
      </div>
      {reason === "full" && <button onClick={saveAgain}>Save again</button>}
    </div>
  );
}

export function StorageFooter() {
  const isEmpty = useSignal(stored).size === 0;
  return (
    <footer className="row muted">
      Drafts, reviews and episodes, with their code, stay in this browser for {KEPT_DAYS} days.
      <button
        className="link"
        hidden={isEmpty}
        onClick={() => offerUndo("Deleted all that this browser kept", forget(""))}
      >
        Delete them now
      </button>
    </footer>
  );
}
