import { useEffect, useRef, type ReactNode } from "react";
import type { ApiError } from "../api/client";
import { asSentence } from "./format";
import { Prose } from "./Prose";

interface ProblemProps {
  error?: ApiError;
  onRetry?: () => void;
  /** Other ways on. */
  children?: ReactNode;
}

/** An error, which scrolls into view when it arrives. */
export function Problem({ error, onRetry, children }: ProblemProps) {
  const notice = useRef<HTMLDivElement>(null);
  useEffect(() => void notice.current?.scrollIntoView({ block: "nearest" }), [error?.message]);
  if (!error) return null;
  return (
    <div className="notice bad" role="alert" ref={notice}>
      <div>
        <strong>
          <Prose text={asSentence(error.message)} />
        </strong>
        <p>
          <Prose text={error.remedy} />
        </p>
      </div>
      {onRetry && <button onClick={onRetry}>Try again</button>}
      {children}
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

export function NoSuchPage({ href, children }: { href: string; children: ReactNode }) {
  return (
    <Empty title="There is no page at this address">
      <a href={href}>{children}</a>
    </Empty>
  );
}
