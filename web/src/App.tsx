import { lazy, useEffect, useState } from "react";
import { tokenRefusal } from "./api/token";
import type { ServerInfo } from "./api/types";
import { useResource } from "./api/useResource";
import { ReviewPage } from "./review/ReviewPage";
import { href, usePlaces, ViewContext } from "./route";
import { useSignal } from "./signal";
import { StorageFooter, StorageWarning } from "./storage/StorageNotices";
import { openStore } from "./storage/store";
import { Boundary } from "./ui/Boundary";
import { Masthead } from "./ui/Masthead";
import { Busy, NoSuchPage, Problem } from "./ui/Notices";
import { TokenForm } from "./ui/TokenForm";
import { Undo } from "./ui/Undo";

const VIEWS = [
  { name: "review", title: "Review", Page: ReviewPage },
  { name: "play", title: "Play", Page: lazy(() => import("./play/PlayPage")) },
  { name: "results", title: "Results", Page: lazy(() => import("./results/ResultsPage")) },
];

export function App() {
  const server = useResource<ServerInfo>("/api/server");
  const refusal = useSignal(tokenRefusal);
  const { shown, addresses } = usePlaces();
  const [isStoreOpen, setIsStoreOpen] = useState(false);
  useEffect(() => void openStore().then(() => setIsStoreOpen(true)), []);
  return (
    <>
      <Masthead note={server.data?.mode === "public" ? "Demonstration: no models" : undefined}>
        <nav aria-label="Views">
          {VIEWS.map(({ name, title }) => (
            <a
              key={name}
              href={(name !== shown && addresses[name]) || href([name])}
              aria-current={name === shown ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
      </Masthead>
      <main>
        <StorageWarning />
        {refusal && <TokenForm refusal={refusal} />}
        <div hidden={!!refusal}>
          {server.error ? (
            <Problem error={server.error} onRetry={server.reload} />
          ) : server.data && isStoreOpen ? (
            <Views server={server.data} />
          ) : (
            <Busy />
          )}
        </div>
      </main>
      <StorageFooter />
      <Undo />
    </>
  );
}

/** Each view is loaded when first shown and then only hidden, so that its work goes on behind another. */
function Views({ server }: { server: ServerInfo }) {
  const { shown, addresses } = usePlaces();
  return (
    <>
      {VIEWS.filter(({ name }) => addresses[name]).map(({ name, Page }) => (
        <div key={name} hidden={name !== shown}>
          <ViewContext value={name}>
            <Boundary>
              <Page server={server} />
            </Boundary>
          </ViewContext>
        </div>
      ))}
      {!VIEWS.some(({ name }) => name === shown) && <NoSuchPage href={href(["review"])}>Review a change</NoSuchPage>}
    </>
  );
}
