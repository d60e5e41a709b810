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

function keepId(key: string, storage: () => Storage) {
  const id = unlessRefused(() => storage().getItem(key)) ?? newId();
  unlessRefused(() => storage().setItem(key, id));
  return id;
}

/** By this the server knows whose episodes and uploads are whose. */
export const SESSION = keepId("reviewlab-session", () => localStorage);
