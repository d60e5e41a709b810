import { useEffect, useRef } from "react";

/** For what replaces the control that had the focus, so that keyboards and screen readers go on from it. */
export function useFocusOnArrival<Target extends HTMLElement>() {
  const target = useRef<Target>(null);
  useEffect(() => target.current?.focus(), []);
  return target;
}
