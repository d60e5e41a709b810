import type { ReactNode } from "react";
import type { ApiError } from "../api/client";
import { asSentence } from "./format";
import { Prose } from "./Prose";

export function Problem({ error, onRetry }: { error?: ApiError; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <div className="notice bad" role="alert">
      <div>
        <strong>
          <Prose text={asSentence(error.message)} />
        </strong>
        <p>
          <Prose text={error.remedy} />
        </p>
      </div>
      {onRetry && <button onClick={onRetry}>Try again</button>}
    </div>
  );
}

export function Busy({ children = "Loading" }: { children?: ReactNode }) {
  return (
    <p className="busy" role="status">
      {children}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}
