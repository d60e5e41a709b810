/** What the browser keeps, by key: in memory, written through to IndexedDB, and the same in every tab. */
import { createStore, entries, promisifyRequest } from "idb-keyval";
import { signal } from "../signal";

export const KEPT_DAYS = 7;
const HOUR = 3_600_000;

interface Entry {
  value: unknown;
  written: number;
  /** In this tab's memory alone. */
  isTransient?: boolean;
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
  return !failure;
}

function put(key: string, entry: Entry | undefined) {
  stored.set(changed(stored.get(), key, entry));
  const lasting = entry?.isTransient ? undefined : entry;
  otherTabs?.postMessage([key, lasting]);
  return save(key, lasting);
}

export const read = <Value>(key: string) => stored.get().get(key)?.value as Value | undefined;

/** Whether a key was written to the disk in the last hour. */
export function isFreshlyStored(key: string) {
  const entry = stored.get().get(key);
  return !!entry && !entry.isTransient && Date.now() - entry.written < HOUR;
}

/** Keeps anything that `structuredClone` takes. `undefined` removes the key. */
export function write(key: string, value: unknown) {
  void put(key, value === undefined ? undefined : { value, written: Date.now() });
}

/** As `write`, and says when it is done whether the value will survive a reload. */
export const writeAndWait = (key: string, value: unknown) => put(key, { value, written: Date.now() });

const under = (prefixes: string[]) => [...stored.get()].filter(([key]) => prefixes.some((one) => key.startsWith(one)));

/** Removes the keys that begin with any of `prefixes`, and returns what puts them back. */
export function forget(...prefixes: string[]) {
  const removed = under(prefixes);
  for (const [key] of removed) void put(key, undefined);
  saveAgain();
  return () => removed.forEach(([key, entry]) => void put(key, entry));
}

/** Takes the keys that begin with `prefix` off the disk. This tab can read them until it is reloaded. */
export function forgetAtReload(prefix: string) {
  for (const [key, entry] of under([prefix])) void put(key, { ...entry, isTransient: true });
}

export function saveAgain() {
  for (const [key, entry] of stored.get()) {
    if (unsaved.get().has(key) && !entry.isTransient) void save(key, entry);
  }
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
    if (Date.now() - written > KEPT_DAYS * 24 * HOUR) write(key, undefined);
  }
}
