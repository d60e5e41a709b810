import type { ReactNode } from "react";
import type { ApiError } from "../api/client";
import { capitalised } from "./format";
import { Prose } from "./Prose";

export function Problem({ error, onRetry }: { error?: ApiError; onRetry?: () => void }) {
  if (!error) return null;
  // A message may begin with a file's name, whose case must stay.
  const message = /^[a-z]+ /.test(error.message) ? capitalised(error.message) : error.message;
  return (
    <div className="notice bad" role="alert">
      <div>
        <strong>
          <Prose text={message} />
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
