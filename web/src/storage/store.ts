/** What the browser keeps, by key: in memory, written through to IndexedDB, and the same in every tab. */
import { createStore, entries, promisifyRequest } from "idb-keyval";
import { signal } from "../signal";

export const KEPT_DAYS = 7;

interface Entry {
  value: unknown;
  written: number;
}

const database = createStore("reviewlab", "kept");
let otherTabs: BroadcastChannel | undefined;

export const stored = signal<ReadonlyMap<string, Entry>>(new Map());

/** The keys whose values a reload would lose, each with the reason. */
export const unsaved = signal<ReadonlyMap<string, "full" | "refused">>(new Map());

function changed<Value>(map: ReadonlyMap<string, Value>, key: string, value: Value | undefined) {
  const copy = new Map(map);
  if (value === undefined) copy.delete(key);
  else copy.set(key, value);
  return copy;
}

async function save(key: string, entry: Entry | undefined) {
  let failure: "full" | "refused" | undefined;
  try {
    await database("readwrite", (table) => {
      if (entry) table.put(entry, key);
      else table.delete(key);
      // Left to commit by itself, the last keystroke before a reload would be rolled back.
      table.transaction.commit();
      return promisifyRequest(table.transaction);
    });
  } catch (error) {
    if (entry) failure = (error as Error | null)?.name === "QuotaExceededError" ? "full" : "refused";
  }
  if (failure !== unsaved.get().get(key)) unsaved.set(changed(unsaved.get(), key, failure));
}

export const read = <Value>(key: string) => stored.get().get(key)?.value as Value | undefined;

/** Keeps anything that `structuredClone` takes. `undefined` removes the key. */
export function write(key: string, value: unknown) {
  const entry = value === undefined ? undefined : { value, written: Date.now() };
  stored.set(changed(stored.get(), key, entry));
  otherTabs?.postMessage([key, entry]);
  void save(key, entry);
}

/** Removes the keys that begin with any of `prefixes`, and returns what puts them back. */
export function forget(...prefixes: string[]) {
  const removed = [...stored.get()].filter(([key]) => prefixes.some((prefix) => key.startsWith(prefix)));
  for (const [key] of removed) write(key, undefined);
  return () => removed.forEach(([key, { value }]) => write(key, value));
}

export function saveAgain() {
  for (const key of unsaved.get().keys()) void save(key, stored.get().get(key));
}

/** Reads what earlier visits kept. Where that is refused, the first write says so. */
export async function openStore() {
  try {
    stored.set(new Map(await entries<string, Entry>(database)));
    otherTabs = new BroadcastChannel("reviewlab");
  } catch {
    return;
  }
  otherTabs.onmessage = ({ data: [key, entry] }) => stored.set(changed(stored.get(), key, entry));
  for (const [key, { written }] of stored.get()) {
    if (Date.now() - written > KEPT_DAYS * 86_400_000) write(key, undefined);
  }
}
