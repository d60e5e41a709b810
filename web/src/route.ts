import { useSyncExternalStore } from "react";

function onChange(notify: () => void) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

/** What follows `#/` in the address. */
export function useRoute(): string {
  return useSyncExternalStore(onChange, () => location.hash.slice(2));
}
