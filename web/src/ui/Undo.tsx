import { shownView, usePlaces } from "../route";
import { signal, useSignal } from "../signal";

const offer = signal<{ done: string; undo: () => unknown; view: string } | undefined>(undefined);

/** Says what was `done`, with a way back that stands in this view until the next offer or until it is dismissed. */
export function offerUndo(done: string, undo: () => unknown) {
  offer.set({ done, undo, view: shownView() });
}

export const withdrawUndo = () => offer.set(undefined);

export function Undo() {
  const offered = useSignal(offer);
  const { shown } = usePlaces();
  return (
    <div className="undo" aria-live="polite">
      {offered?.view === shown && (
        <div className="notice">
          {offered.done}
          <div className="row">
            <button
              onClick={() => {
                withdrawUndo();
                offered.undo();
              }}
            >
              Undo
            </button>
            <button className="quiet" aria-label="Dismiss" onClick={withdrawUndo}>
              ×
            </button>
          </div>
        </div>
      )}
    </div>
  );
}
