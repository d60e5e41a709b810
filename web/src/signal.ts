import { useSyncExternalStore } from "react";

/** A value that lives outside React. `useSignal` draws a component again when it is set. */
export function signal<Value>(value: Value) {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next: Value) {
      value = next;
      for (const notify of listeners) notify();
    },
    subscribe(notify: () => void) {
      listeners.add(notify);
      return () => void listeners.delete(notify);
    },
  };
}

export function useSignal<Value>({ subscribe, get }: ReturnType<typeof signal<Value>>): Value {
  return useSyncExternalStore(subscribe, get);
}
