import { lazy, Suspense, useState, type ReactNode } from "react";
import type { ServerInfo } from "./api/types";
import { useResource } from "./api/useResource";
import { ReviewPage } from "./review/ReviewPage";
import { useRoute } from "./route";
import { Masthead } from "./ui/Masthead";
import { Busy, Problem } from "./ui/Notices";
import { TokenForm } from "./ui/TokenForm";

const PlayPage = lazy(() => import("./play/PlayPage"));
const ResultsPage = lazy(() => import("./results/ResultsPage"));

const VIEWS = { review: "Review", play: "Play", results: "Results" };

export function App() {
  const server = useResource<ServerInfo>("/api/server");
  const route = useRoute();
  const view = Object.hasOwn(VIEWS, route) ? route : "review";
  return (
    <>
      <Masthead note={server.data?.mode === "public" ? "Demonstration: no models" : undefined}>
        <nav aria-label="Views">
          {Object.entries(VIEWS).map(([name, title]) => (
            <a key={name} href={`#/${name}`} aria-current={name === view ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
      </Masthead>
      <main>
        {server.error?.status === 401 ? (
          <TokenForm refusal={server.error} onGiven={server.reload} />
        ) : server.error ? (
          <Problem error={server.error} onRetry={server.reload} />
        ) : server.data ? (
          <>
            <Kept isShown={view === "review"}>
              <ReviewPage server={server.data} />
            </Kept>
            <Kept isShown={view === "play"}>
              <PlayPage server={server.data} />
            </Kept>
            <Suspense fallback={<Busy />}>{view === "results" && <ResultsPage server={server.data} />}</Suspense>
          </>
        ) : (
          <Busy />
        )}
      </main>
    </>
  );
}

/** Loaded when first shown and then only hidden, so that a look at another view loses no work. */
function Kept({ isShown, children }: { isShown: boolean; children: ReactNode }) {
  const [wasShown, setWasShown] = useState(isShown);
  if (isShown && !wasShown) setWasShown(true);
  return (
    <div hidden={!isShown}>
      <Suspense fallback={<Busy />}>{wasShown && children}</Suspense>
    </div>
  );
}
