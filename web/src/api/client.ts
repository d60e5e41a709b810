import { TAB } from "../storage/tab";
import { askForToken, token } from "./token";
import type { ReviewReport, Schema } from "./types";

const BASE = ((import.meta.env.VITE_API_URL as string | undefined) ?? ".").replace(/\/$/, "");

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

/** A request that is refused for its token waits until the user gives one, and is then sent again. */
async function send(path: string, request: Request): Promise<Response> {
  const { method = "GET", body, accept = "application/json", signal } = request;
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(BASE + path, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      Accept: accept,
      // With the cookie, two tabs would take turns in one episode.
      "X-Session-Id": TAB,
      ...(isJson && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
  }).catch(() => {
    throw new ApiError("the server did not answer", "Check that `reviewlab serve` is still running.");
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as Partial<Schema["ErrorBody"]>;
  const cause = problem.error ?? `the server answered with status ${response.status}`;
  if (response.status !== 401) throw new ApiError(cause, problem.remedy ?? "", response.status);
  await askForToken(cause);
  return send(path, request);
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
