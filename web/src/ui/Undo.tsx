import { signal, useSignal } from "../signal";

const offer = signal<{ done: string; undo: () => unknown } | undefined>(undefined);

/** Says what was `done`, with a way back that stands until the next offer or until it is dismissed. */
export function offerUndo(done: string, undo: () => unknown) {
  offer.set({ done, undo });
}

export const withdrawUndo = () => offer.set(undefined);

export function Undo() {
  const offered = useSignal(offer);
  return (
    <div className="undo" aria-live="polite">
      {offered && (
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
