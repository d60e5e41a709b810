import { useEffect, useEffectEvent, useRef } from "react";
import { useResource } from "../api/useResource";
import { usePlaces } from "../route";

/** A list of result files, which is read again on each return to the view, as a command may have added one. */
export function useListing<Data>(path: string) {
  const listing = useResource<Data>(path);
  const isShown = usePlaces().shown === "results";
  const wasShown = useRef(isShown);
  const reload = useEffectEvent(listing.reload);
  useEffect(() => {
    if (isShown && !wasShown.current) reload();
    wasShown.current = isShown;
  }, [isShown]);
  return listing;
}
