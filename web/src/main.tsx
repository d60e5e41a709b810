import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import "react-diff-view/style/index.css";
import "./styles/theme.css";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/masthead.css";
import "./styles/controls.css";
import "./styles/notices.css";
import "./styles/diff.css";
import "./styles/review.css";
import "./styles/history.css";
import "./styles/play.css";
import "./styles/results.css";
import type { ReviewReport } from "./api/types";
import { App } from "./App";
import { Report } from "./review/Report";
import { Masthead } from "./ui/Masthead";
import { ignoreRepeats } from "./ui/repeats";

/** `review --format html` embeds a review, and then there is no server. */
const embedded = document.getElementById("review")?.textContent;

ignoreRepeats();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    {embedded ? (
      <>
        <Masthead />
        <main>
          <Report report={JSON.parse(embedded) as ReviewReport} />
        </main>
      </>
    ) : (
      <App />
    )}
  </StrictMode>,
);
