import { Suspense, type ReactNode } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { ApiError, call } from "../api/client";
import { useWork } from "../api/useWork";
import { useRoute } from "../route";
import { Busy, Problem } from "./Notices";

const FAILURE = new ApiError("this view could not be loaded", "Check that `reviewlab serve` is still running.");

/** Confines a failure to load or draw to its own part of the page. */
export function Boundary({ children }: { children: ReactNode }) {
  return (
    <ErrorBoundary FallbackComponent={Failure} resetKeys={[useRoute()]}>
      <Suspense fallback={<Busy />}>{children}</Suspense>
    </ErrorBoundary>
  );
}

function Failure() {
  const { error, run } = useWork();
  // A browser remembers a failed import until a reload, and a reload with the server down would blank the page.
  const retry = () => run(() => call("/health").then(() => location.reload()));
  return <Problem error={error ?? FAILURE} onRetry={retry} />;
}
