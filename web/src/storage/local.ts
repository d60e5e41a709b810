/** The little that is in local storage: the session's id, and how the user likes the page drawn. */
import { signal } from "../signal";

/** None of it is worth an error where the browser refuses storage. */
function unlessRefused<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** A signal that outlasts a reload. It is undefined until it is first set. */
export function setting<Value extends string>(name: string) {
  const key = `reviewlab-${name}`;
  const value = signal((unlessRefused(() => localStorage.getItem(key)) ?? undefined) as Value | undefined);
  value.subscribe(() => unlessRefused(() => localStorage.setItem(key, value.get() ?? "")));
  return value;
}

/** `crypto.randomUUID` is missing on a plain HTTP address. */
export const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");

const session = setting("session");

/** By this the server knows whose episodes and uploads are whose. */
export const SESSION = session.get() ?? newId();
session.set(SESSION);
