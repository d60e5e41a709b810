import { useLayoutEffect, type ReactNode } from "react";
import { signal, useSignal } from "../signal";
import { setting } from "../storage/local";

const chosenTheme = setting<"light" | "dark">("theme");
const darkSystem = matchMedia("(prefers-color-scheme: dark)");
const isSystemDark = signal(darkSystem.matches);
darkSystem.addEventListener("change", ({ matches }) => isSystemDark.set(matches));

export function Masthead({ note, children }: { note?: string; children?: ReactNode }) {
  const usual = useSignal(isSystemDark) ? "dark" : "light";
  const theme = useSignal(chosenTheme) ?? usual;
  const other = theme === "dark" ? "light" : "dark";
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return (
    <header className="masthead">
      <span className="brand">
        <svg viewBox="0 0 24 24" aria-hidden>
          <rect width="24" height="24" rx="6" />
          <path d="m6.5 12.5 4 4 7-9" />
        </svg>
        reviewlab
      </span>
      {children}
      <span className="note">{note}</span>
      <button className="quiet theme" onClick={() => chosenTheme.set(other)} aria-label={`Use the ${other} theme`}>
        <svg viewBox="0 0 24 24" aria-hidden>
          <circle cx="12" cy="12" r="8" />
          <path d="M12 4a8 8 0 0 1 0 16z" />
        </svg>
      </button>
    </header>
  );
}
