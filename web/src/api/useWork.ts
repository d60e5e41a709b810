import { useCallback, useRef, useState } from "react";
import { ApiError } from "./client";

/** The state of a request that the user started. `run` says whether it succeeded, and does nothing while one runs. */
export function useWork() {
  const [isBusy, setIsBusy] = useState(false);
  const [error, setError] = useState<ApiError>();
  const isRunning = useRef(false);
  const run = useCallback(async (work: () => Promise<unknown>) => {
    if (isRunning.current) return false;
    isRunning.current = true;
    setIsBusy(true);
    setError(undefined);
    try {
      await work();
      return true;
    } catch (failure) {
      setError(ApiError.of(failure));
      return false;
    } finally {
      isRunning.current = false;
      setIsBusy(false);
    }
  }, []);
  const clearError = useCallback(() => setError(undefined), []);
  return { isBusy, error, run, clearError };
}
