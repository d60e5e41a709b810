import type { ReviewReport, Schema } from "./types";

const BASE = ((import.meta.env.VITE_API_URL as string | undefined) ?? ".").replace(/\/$/, "");

// One for each tab: with the cookie, two tabs would take turns in one episode.
const SESSION = crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Kept in memory alone, so a reload asks for it again. */
let token = "";

export function giveToken(given: string) {
  token = given;
}

export class ApiError extends Error {
  constructor(
    message: string,
    readonly remedy = "",
    readonly status = 0,
  ) {
    super(message);
  }

  static of(error: unknown): ApiError {
    return error instanceof ApiError ? error : new ApiError(String(error), "Reload the page.");
  }
}

interface Request {
  method?: "GET" | "POST" | "DELETE";
  body?: FormData | object;
  accept?: string;
  signal?: AbortSignal;
}

async function send(path: string, { method = "GET", body, accept = "application/json", signal }: Request) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(BASE + path, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      Accept: accept,
      "X-Session-Id": SESSION,
      ...(isJson && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
  }).catch(() => {
    throw new ApiError("the server did not answer", "Check that `reviewlab serve` is still running.");
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as Partial<Schema["ErrorBody"]>;
  throw new ApiError(problem.error ?? `the server answered ${response.status}`, problem.remedy ?? "", response.status);
}

export async function call<Answer>(path: string, request: Request = {}): Promise<Answer> {
  return (await (await send(path, request)).json()) as Answer;
}

export async function requestReview(body: FormData, signal: AbortSignal, tell: (message: string) => void) {
  const response = await send("/api/review", { method: "POST", body, signal, accept: "application/x-ndjson" });
  for await (const line of linesOf(response)) {
    const event = JSON.parse(line) as Schema["StreamLine"];
    if (event.event === "review") return event.review satisfies ReviewReport;
    if (event.event === "error") throw new ApiError(event.error, event.remedy ?? "");
    tell(event.message);
  }
  throw new ApiError("the server stopped before the review was finished", "Try again.");
}

async function* linesOf(response: Response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const lines = piece.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
}
