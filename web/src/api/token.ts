import { signal } from "../signal";

/** Kept in memory alone, so a reload asks for it again. */
export let token = "";

/** Why the server wants a token, for as long as it does. */
export const tokenRefusal = signal("");

const waiting: (() => void)[] = [];

export function askForToken(refusal: string) {
  tokenRefusal.set(refusal);
  return new Promise<void>((resume) => waiting.push(resume));
}

export function giveToken(given: string) {
  token = given;
  tokenRefusal.set("");
  for (const resume of waiting.splice(0)) resume();
}
