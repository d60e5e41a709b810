import { useEffect, useState } from "react";
import { ApiError, call } from "./client";

interface Loaded<Data> {
  path?: string;
  data?: Data;
  error?: ApiError;
}

/** What a GET answers. Both `data` and `error` are missing until it has. */
export function useResource<Data>(path: string) {
  const [loaded, setLoaded] = useState<Loaded<Data>>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const control = new AbortController();
    const settle = (outcome: Loaded<Data>) => control.signal.aborted || setLoaded({ path, ...outcome });
    call<Data>(path, { signal: control.signal }).then(
      (data) => settle({ data }),
      (error) => settle({ error: ApiError.of(error) }),
    );
    return () => control.abort();
  }, [path, attempt]);
  const { data, error }: Loaded<Data> = loaded.path === path ? loaded : {};
  return { data, error, reload: () => setAttempt((count) => count + 1) };
}
