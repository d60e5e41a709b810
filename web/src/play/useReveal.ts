import { useEffect, useRef, useState } from "react";

/** For what opens away from the control that opens it, as below a list on a phone. `reveal` scrolls it into sight. */
export function useReveal() {
  const target = useRef<HTMLDivElement>(null);
  const [times, setTimes] = useState(0);
  useEffect(() => {
    const top = target.current?.getBoundingClientRect().top ?? 0;
    if (times && (top < 0 || top > innerHeight / 2)) target.current?.scrollIntoView();
  }, [times]);
  return [target, () => setTimes((earlier) => earlier + 1)] as const;
}
