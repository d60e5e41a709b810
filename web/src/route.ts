/** Addresses, such as `#/results/RUN?filter=missed`. Each view remembers its last one while another is shown. */
import { createContext, use, useMemo } from "react";
import { signal, useSignal } from "./signal";

type Query = Record<string, string | number | null | undefined>;

function decoded(part: string) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function parse(address: string) {
  const [place = "", ...search] = address.replace(/^#\/?/, "").split("?");
  const [view = "review", ...path] = place.split("/").filter(Boolean).map(decoded);
  return { view, path, query: Object.fromEntries(new URLSearchParams(search.join("?"))) };
}

/** The address of a path that begins with its view. Empty parts of the query are left out. */
export function href(path: string[], query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value || value === 0 ? [[name, `${value}`]] : []));
  return `#/${path.map(encodeURIComponent).join("/")}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

const places = signal({ shown: "", addresses: {} as Record<string, string> });

function remember(address: string, shown: string) {
  places.set({ shown, addresses: { ...places.get().addresses, [parse(address).view]: address } });
}

const followLocation = () => remember(location.hash || "#/review", parse(location.hash).view);
addEventListener("hashchange", followLocation);
followLocation();

/** Moves a view. One that is hidden moves out of sight, so work that ends there does not pull the user back. */
export function navigate(address: string, { replace = false } = {}) {
  const { shown } = places.get();
  if (parse(address).view === shown && address !== location.hash) {
    history[replace ? "replaceState" : "pushState"](null, "", address);
  }
  remember(address, shown);
}

export const addressOf = (view: string) => places.get().addresses[view];

export const shownView = () => places.get().shown;

export const usePlaces = () => useSignal(places);

export const ViewContext = createContext("");

/** Where the enclosing view is. `path` is what follows the view's name. */
export function useRoute() {
  const view = use(ViewContext);
  const address = usePlaces().addresses[view] ?? href([view]);
  return useMemo(() => parse(address), [address]);
}
