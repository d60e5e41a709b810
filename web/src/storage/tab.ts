/** For what is not worth an error where the browser refuses storage. */
export function unlessRefused<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** `crypto.randomUUID` is missing on a plain HTTP address. */
export const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");

const KEY = "reviewlab-tab";

/** This tab's id, which a reload keeps. */
export const TAB = unlessRefused(() => sessionStorage.getItem(KEY)) ?? newId();
unlessRefused(() => sessionStorage.setItem(KEY, TAB));
