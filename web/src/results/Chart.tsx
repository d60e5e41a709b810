import { useEffect, useRef, type ReactNode } from "react";

interface Props {
  title: string;
  caption: string;
  legend: ReactNode;
  draw: (width: number) => Element;
}

/** A plot, drawn again whenever its width changes. */
export function Chart({ title, caption, legend, draw }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = frame.current as HTMLDivElement;
    let width = 0;
    const watch = new ResizeObserver(() => {
      if (!element.clientWidth || element.clientWidth === width) return;
      const plot = draw((width = element.clientWidth));
      // Plot names its groups of marks, which ARIA allows only to what has a role.
      for (const group of plot.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
      element.replaceChildren(plot);
    });
    watch.observe(element);
    return () => watch.disconnect();
  }, [draw]);
  return (
    <figure className="card chart">
      <figcaption>
        <strong>{title}</strong>
        <p className="muted">{caption}</p>
      </figcaption>
      {legend}
      <div ref={frame} role="img" aria-label={`Plot: ${title}`} />
    </figure>
  );
}
