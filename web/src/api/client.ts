import { SESSION } from "../storage/local";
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
    if (error instanceof ApiError) return error;
    console.error(error);
    return new ApiError("something went wrong in this page", "Reload it. The browser's console has the details.");
  }
}

const CHECK_SERVER = "Check that `reviewlab serve` is still running, and try again.";

function failAs(cause: string): () => never {
  return () => {
    throw new ApiError(cause, CHECK_SERVER);
  };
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
      "X-Session-Id": SESSION,
      ...(isJson && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
  }).catch(failAs("the server did not answer"));
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as Partial<Schema["ErrorBody"]>;
  const cause = problem.error ?? `the server answered with status ${response.status}`;
  if (response.status !== 401) throw new ApiError(cause, problem.remedy ?? CHECK_SERVER, response.status);
  await askForToken(cause);
  return send(path, request);
}

export async function call<Answer>(path: string, request: Request = {}): Promise<Answer> {
  const response = await send(path, request);
  return (await response.json().catch(failAs("the server's answer was cut short"))) as Answer;
}

export async function requestReview(body: FormData, signal: AbortSignal, tell: (message: string) => void) {
  const response = await send("/api/review", { method: "POST", body, signal, accept: "application/x-ndjson" });
  const failAsCut = failAs("the connection was lost before the review was finished");
  for await (const line of linesOf(response, failAsCut)) {
    const event = JSON.parse(line) as Schema["StreamLine"];
    if (event.event === "review") return event.review satisfies ReviewReport;
    if (event.event === "error") throw new ApiError(event.error, event.remedy ?? "");
    tell(event.message);
  }
  return failAsCut();
}

async function* linesOf(response: Response, onCut: () => never) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  const next = () => reader?.read().catch(onCut);
  for (let piece = await next(); piece && !piece.done; piece = await next()) {
    const lines = piece.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
}
