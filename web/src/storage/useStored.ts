import { useCallback, useState, useSyncExternalStore, type SetStateAction } from "react";
import { read, stored, write } from "./store";

/** `useState` that survives a reload. Setting `undefined` removes the key, which gives the first `initial` again. */
export function useStored<Value>(key: string, initial: Value) {
  const [usual] = useState(initial);
  const value = useSyncExternalStore(stored.subscribe, () => read<Value>(key)) ?? usual;
  const set = useCallback(
    (next: SetStateAction<Value> | undefined) =>
      write(key, next instanceof Function ? next(read<Value>(key) ?? usual) : next),
    [key, usual],
  );
  return [value, set] as const;
}
