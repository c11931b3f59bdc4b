import { type Call, post, postOnce } from "./calls.js";
import { RunFailedError } from "./errors.js";
import { follow } from "./events.js";
import { untilEnded } from "./polling.js";
import type { operations } from "./schema.js";
import type { Transport } from "./transport.js";
import type { Schemas } from "./wire.js";

type Info = Schemas["RunInfo"];
type GenerationRecord = Schemas["GenerationRecord"];
type Rows = readonly ArrayLike<number | string | boolean | null>[];
type Values = (number | null)[];
type PredictOptions = Omit<Schemas["PredictRequest"], "X">;

export type RunFilters = Omit<
  NonNullable<operations["list_runs"]["parameters"]["query"]>,
  "limit" | "cursor"
>;

const pathOf = (id: string) => `/runs/${encodeURIComponent(id)}`;

/** A search for a formula. Methods that return the run bring `info` up to date. */
export class Run {
  readonly #transport: Transport;

  constructor(
    transport: Transport,
    /** The run as of the latest reply about it. */
    public info: Info,
  ) {
    this.#transport = transport;
  }

  get id(): string {
    return this.info.id;
  }

  /**
   * Wait until the run has succeeded or is cancelled; RunFailedError if it fails. `signal`, such
   * as `AbortSignal.timeout(...)`, ends the wait and leaves the run going.
   */
  async wait({ signal }: { signal?: AbortSignal } = {}): Promise<this> {
    const call: Call = { method: "GET", path: pathOf(this.id), signal };
    await untilEnded(async () => (await this.#update(call)).info.status, signal);
    return this.#unlessFailed();
  }

  /**
   * Each generation once, from the first or past `after`, as the run completes them. A dropped
   * connection is taken up again. It ends as `wait` does.
   */
  async *events({ after, signal }: { after?: number; signal?: AbortSignal } = {}): AsyncGenerator<
    GenerationRecord,
    void
  > {
    const path = `${pathOf(this.id)}/events`;
    for await (const { event, data } of follow(this.#transport, path, after?.toString(), signal)) {
      if (event === "done") {
        this.info = JSON.parse(data);
        this.#unlessFailed();
        return;
      }
      if (event === undefined || event === "message") yield JSON.parse(data);
    }
  }

  /** The model's value for each row, null where it is not finite. `size` picks from the front. */
  predict(X: Rows, options?: PredictOptions & { interval?: null }): Promise<Values>;
  /** With an `interval` such as 0.95: the values, and the ends of their prediction intervals. */
  predict(
    X: Rows,
    options: PredictOptions & { interval: number },
  ): Promise<[y: Values, lower: Values, upper: Values]>;
  async predict(X: Rows, options: PredictOptions = {}): Promise<Values | Values[]> {
    const { y, lower, upper } = await this.prediction(X, options);
    return lower && upper ? [y, lower, upper] : y;
  }

  /** As `predict`, with the likelier classes and the warnings. */
  prediction(X: Rows, options: PredictOptions = {}): Promise<Schemas["Prediction"]> {
    const body = { ...options, X: X.map((row) => Array.from(row)) };
    return this.#transport.json(post(`${pathOf(this.id)}/predict`, body));
  }

  /** Which input gives each target, and within what interval. */
  async invert(
    targets: readonly number[],
    options: Omit<Schemas["InvertRequest"], "targets"> = {},
  ): Promise<Schemas["Solution"][]> {
    const call = post(`${pathOf(this.id)}/invert`, { ...options, targets });
    return (await this.#transport.json<Schemas["Inversion"]>(call)).solutions;
  }

  /** The rows with the formula, its bands and the residuals, as SVG. */
  picture(query: { size?: number } = {}): Promise<string> {
    return this.#transport.text({ method: "GET", path: `${pathOf(this.id)}/picture`, query });
  }

  /** How far to trust the model: a verdict, its errors beside a baseline's, and its constants. */
  assessment(query: { size?: number } = {}): Promise<Schemas["Assessment"]> {
    return this.#transport.json({ method: "GET", path: `${pathOf(this.id)}/assessment`, query });
  }

  /** The suspect rows with their cells, as CSV. */
  suspects(query: { size?: number } = {}): Promise<string> {
    return this.#transport.text({ method: "GET", path: `${pathOf(this.id)}/suspects`, query });
  }

  /** The models that trade size against error, from the smallest. */
  async front(): Promise<Schemas["FrontModel"][]> {
    const call: Call = { method: "GET", path: `${pathOf(this.id)}/front` };
    return (await this.#transport.json<Schemas["Front"]>(call)).items;
  }

  /** The model as a formula to read, as source code or as JSON. */
  export(query: operations["export_model"]["parameters"]["query"]): Promise<string> {
    return this.#transport.text({ method: "GET", path: `${pathOf(this.id)}/export`, query });
  }

  /** The completed generations, oldest first. */
  history(): Promise<GenerationRecord[]> {
    return this.#transport.all(`${pathOf(this.id)}/history`);
  }

  /** How often each training row was picked, and how often excluded. */
  caseCounts(): Promise<Schemas["RunCaseCounts"]> {
    return this.#transport.json({ method: "GET", path: `${pathOf(this.id)}/cases` });
  }

  reload(): Promise<this> {
    return this.#update({ method: "GET", path: pathOf(this.id) });
  }

  rename(name: string): Promise<this> {
    return this.#update({ ...post(pathOf(this.id), { name }), method: "PATCH" });
  }

  /** A new run, which searches on for that long from where this one ended. */
  async extend(seconds: number): Promise<Run> {
    const call = postOnce(`${pathOf(this.id)}/extend`, { seconds });
    return new Run(this.#transport, await this.#transport.json<Info>(call));
  }

  pause(): Promise<this> {
    return this.#update({ method: "POST", path: `${pathOf(this.id)}/pause` });
  }

  resume(): Promise<this> {
    return this.#update({ method: "POST", path: `${pathOf(this.id)}/resume` });
  }

  /** End the run for good. It keeps its best model so far. */
  cancel(): Promise<this> {
    return this.#update({ method: "POST", path: `${pathOf(this.id)}/cancel` });
  }

  delete(): Promise<void> {
    return this.#transport.json({ method: "DELETE", path: pathOf(this.id) });
  }

  async #update(call: Call): Promise<this> {
    this.info = await this.#transport.json(call);
    return this;
  }

  #unlessFailed(): this {
    const { error } = this.info;
    if (error) throw new RunFailedError(this.id, error.code, error.detail);
    return this;
  }
}

/** `client.runs`. */
export class Runs {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async create(request: Schemas["RunRequest"]): Promise<Run> {
    return new Run(this.#transport, await this.#transport.json(postOnce("/runs", request)));
  }

  async get(id: string): Promise<Run> {
    return new Run(
      this.#transport,
      await this.#transport.json({ method: "GET", path: pathOf(id) }),
    );
  }

  /** All runs that pass the filters, newest first. */
  async list(filters: RunFilters = {}): Promise<Run[]> {
    // A query can't tell an empty list of ids from no filter.
    if (filters.id?.length === 0) return [];
    const infos = await this.#transport.all<Info>("/runs", filters);
    return infos.map((info) => new Run(this.#transport, info));
  }
}
