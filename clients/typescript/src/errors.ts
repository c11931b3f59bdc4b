import type { Schemas } from "./wire.js";

type Problem = Schemas["ProblemDetails"];

/** The base of the client's errors. */
export class ClientError extends Error {
  override name = this.constructor.name;
}

/** No reply came, in spite of retries. */
export class ServerUnreachableError extends ClientError {}

/** The run that was waited for failed. */
export class RunFailedError extends ClientError {
  constructor(
    readonly runId: string,
    readonly code: string,
    readonly detail: string,
  ) {
    super(`Run ${runId} failed: ${detail}`);
  }
}

/** The server answered with an error. `code` is stable, and `detail` names the way out. */
export class ApiError extends ClientError {
  readonly status: number;
  readonly code: string;
  readonly detail: string;

  constructor(readonly problem: Problem) {
    super(`${problem.detail} (${problem.status} ${problem.code})`);
    this.status = problem.status;
    this.code = problem.code;
    this.detail = problem.detail;
  }
}

/** 401 or 403: the key is missing or wrong, or the request came from a foreign site. */
export class AccessDeniedError extends ApiError {}

/** 404: there is no such session or run. */
export class NotFoundError extends ApiError {}

/** 409: the call does not fit the state that earlier calls left. */
export class ConflictError extends ApiError {}

/** 409: the session needs the errors of the parents in `nextRefresh`. */
export class ErrorsRequiredError extends ConflictError {
  get nextRefresh(): Schemas["NextRefresh"] {
    return this.problem.next_refresh!;
  }
}

/** 413 or 429: the request is past one of the server's limits. */
export class LimitError extends ApiError {}

/** 422: the input is wrong. */
export class InvalidRequestError extends ApiError {}

const BY_STATUS: Record<number, typeof ApiError> = {
  401: AccessDeniedError,
  403: AccessDeniedError,
  404: NotFoundError,
  409: ConflictError,
  413: LimitError,
  422: InvalidRequestError,
  429: LimitError,
};

const FROM_A_PROXY: Record<number, string> = {
  413: "The body is too large for a proxy in front of the server. Raise the proxy's limit on size (in nginx, client_max_body_size).",
  502: "A proxy can't reach the server. Check that `roids serve` is running behind it.",
  504: "A proxy gave up waiting for the server. Raise its timeout (in nginx, proxy_read_timeout).",
};

/** The error for a reply that is not what was asked for. It may come from a proxy. */
export function errorOf(response: Response, text: string): ApiError {
  const problem = problemIn(text) ?? {
    title: response.statusText,
    status: response.status,
    code: "unexpected_reply",
    detail:
      FROM_A_PROXY[response.status] ??
      `The reply is not from a ROIDS server; check the URL: ${text.slice(0, 200)}`,
  };
  if (problem.code === "errors_required") return new ErrorsRequiredError(problem);
  return new (BY_STATUS[response.status] ?? ApiError)(problem);
}

function problemIn(text: string): Problem | undefined {
  try {
    const body = JSON.parse(text);
    return typeof body.code === "string" && typeof body.detail === "string" ? body : undefined;
  } catch {
    return undefined;
  }
}
