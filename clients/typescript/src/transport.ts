import { Backoff } from "./backoff.js";
import type { Call } from "./calls.js";
import { errorOf, ServerUnreachableError } from "./errors.js";

export interface ClientOptions {
  /** Sent as a bearer token. Defaults to the environment's ROIDS_API_KEY. */
  apiKey?: string;
  /** The longest wait for one reply: 300 by default. */
  timeoutSeconds?: number;
  /** How long a call that finds the server down or busy is repeated: 60 by default. */
  retrySeconds?: number;
  /** Replaces the global `fetch`, for a proxy or for logging. */
  fetch?: typeof fetch;
}

const PASSING_STATUSES = new Set([429, 502, 503, 504]);
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Node's fetch gives up on a reply after 300 s, whatever its signal says. This lifts that limit,
 * and leaves all else to the global dispatcher, which may be the user's proxy. Others ignore it.
 */
const PATIENT_DISPATCHER = {
  dispatch: (options: object, handler: unknown) =>
    Reflect.get(globalThis, Symbol.for("undici.globalDispatcher.1")).dispatch(
      { ...options, headersTimeout: 0 },
      handler,
    ),
};

/** Sends calls, and repeats them while their faults may pass. Every call is safe to repeat. */
export class Transport {
  readonly #url: string;
  readonly #options: ClientOptions;
  readonly #apiKey: string | undefined;

  constructor(url: string, options: ClientOptions) {
    if (!/^https?:\/\//i.test(url)) {
      throw new TypeError(`The URL ${url} must start with http:// or https://.`);
    }
    this.#url = url.replace(/\/+$/, "");
    this.#options = options;
    this.#apiKey = options.apiKey ?? globalThis.process?.env.ROIDS_API_KEY;
  }

  async json<Reply>(call: Call): Promise<Reply> {
    const [response, text] = await this.#send(call, this.backoff(call.signal), false);
    try {
      return call.method === "DELETE" ? (undefined as Reply) : JSON.parse(text);
    } catch {
      throw errorOf(response, text);
    }
  }

  async text(call: Call): Promise<string> {
    return (await this.#send(call, this.backoff(call.signal), false))[1];
  }

  /** Every item of a list, page after page. */
  async all<Item>(path: string, filters: object = {}): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | null = null;
    do {
      const query: object = { ...filters, limit: 1000, cursor };
      const page = await this.json<{ items: Item[]; next_cursor: string | null }>({
        method: "GET",
        path,
        query,
      });
      items.push(...page.items);
      cursor = page.next_cursor;
    } while (cursor !== null);
    return items;
  }

  /** A successful reply whose body has yet to be read, with no limit on how long that takes. */
  async stream(call: Call, backoff: Backoff): Promise<Response> {
    return (await this.#send(call, backoff, true))[0];
  }

  backoff(signal?: AbortSignal): Backoff {
    return new Backoff(this.#options.retrySeconds ?? 60, signal);
  }

  unreachable(cause: unknown): ServerUnreachableError {
    const advice = "Check the URL, and that `roids serve` is running.";
    return new ServerUnreachableError(`No reply from ${this.#url} (${cause}). ${advice}`, {
      cause,
    });
  }

  async #send(call: Call, backoff: Backoff, streams: boolean): Promise<[Response, string]> {
    const url = this.#urlOf(call);
    const headers = new Headers(call.headers);
    if (this.#apiKey) headers.set("Authorization", `Bearer ${this.#apiKey}`);
    for (;;) {
      let response: Response, text: string;
      try {
        [response, text] = await this.#attempt(call, url, headers, streams);
      } catch (fault) {
        call.signal?.throwIfAborted();
        if (await backoff.pause()) continue;
        throw this.unreachable(fault);
      }
      const deletedEarlier =
        call.method === "DELETE" && response.status === 404 && backoff.hasPaused;
      if (response.ok || deletedEarlier) return [response, text];
      const asked = Number(response.headers.get("Retry-After")) || 0;
      if (!PASSING_STATUSES.has(response.status) || !(await backoff.pause(asked))) {
        throw errorOf(response, text);
      }
    }
  }

  async #attempt(
    { method, body, signal }: Call,
    url: URL,
    headers: Headers,
    streams: boolean,
  ): Promise<[Response, string]> {
    const late = new AbortController();
    const limit = Math.min(1000 * (this.#options.timeoutSeconds ?? 300), LONGEST_TIMER_MS);
    const timer = setTimeout(() => late.abort(new Error("timed out")), limit);
    try {
      const either = signal ? AbortSignal.any([signal, late.signal]) : late.signal;
      const request = { method, headers, body, signal: either };
      const response = await (this.#options.fetch?.(url, request) ??
        fetch(url, { ...request, dispatcher: PATIENT_DISPATCHER } as RequestInit));
      return [response, streams && response.ok ? "" : await response.text()];
    } finally {
      clearTimeout(timer);
    }
  }

  #urlOf(call: Call): URL {
    const url = new URL(this.#url + call.path);
    for (const [name, values] of Object.entries(call.query ?? {})) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
    }
    return url;
  }
}
