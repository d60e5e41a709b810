import { useEffect, useRef, useState, type ReactNode } from "react";

interface Props {
  lines: number;
  meanwhile: ReactNode;
  children: ReactNode;
}

/** Keeps room for some lines of code, and draws them once they are near the window. */
export function WhenNear({ lines, meanwhile, children }: Props) {
  const room = useRef<HTMLDivElement>(null);
  const [isNear, setIsNear] = useState(false);
  useEffect(() => {
    if (!room.current) return;
    const watch = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setIsNear(true),
      {
        rootMargin: "100% 0px",
      },
    );
    watch.observe(room.current);
    return () => watch.disconnect();
  }, [isNear]);
  if (isNear) return children;
  return (
    <div ref={room} style={{ paddingTop: `calc(${lines} * var(--code-line))` }}>
      {meanwhile}
    </div>
  );
}
