import { useEffect, useState, type ReactNode } from "react";
import { unlessRefused } from "../storage/tab";

const THEME_KEY = "reviewlab-theme";

function firstTheme() {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  return unlessRefused(() => localStorage.getItem(THEME_KEY)) ?? usual;
}

export function Masthead({ note, children }: { note?: string; children?: ReactNode }) {
  const [theme, setTheme] = useState(firstTheme);
  const other = theme === "dark" ? "light" : "dark";
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  function toggle() {
    setTheme(other);
    unlessRefused(() => localStorage.setItem(THEME_KEY, other));
  }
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
      <button className="quiet theme" onClick={toggle} aria-label={`Use the ${other} theme`}>
        <svg viewBox="0 0 24 24" aria-hidden>
          <circle cx="12" cy="12" r="8" />
          <path d="M12 4a8 8 0 0 1 0 16z" />
        </svg>
      </button>
    </header>
  );
}
