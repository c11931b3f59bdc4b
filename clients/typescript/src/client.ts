import { Datasets } from "./datasets.js";
import { type Errors, postErrors } from "./matrix.js";
import { best, type BestOptions, type Cells, type RaceOptions, step } from "./races.js";
import { Runs } from "./runs.js";
import { type Measure, Sessions } from "./sessions.js";
import { Studies } from "./studies.js";
import { type ClientOptions, Transport } from "./transport.js";
import type { Schemas } from "./wire.js";

/** A ROIDS server. A call that finds it down or busy is repeated, and still acts once. */
export class Client {
  readonly sessions: Sessions;
  readonly datasets: Datasets;
  readonly runs: Runs;
  readonly studies: Studies;
  readonly #transport: Transport;

  constructor(url = "http://127.0.0.1:8000", options: ClientOptions = {}) {
    this.#transport = new Transport(url, options);
    this.sessions = new Sessions(this.#transport);
    this.datasets = new Datasets(this.#transport);
    this.runs = new Runs(this.#transport);
    this.studies = new Studies(this.#transport);
  }

  /** Pick cases from a matrix of errors. The server stores nothing. */
  async downsample(
    request: Omit<Schemas["DownsampleRequest"], "errors"> & { errors?: Errors | null },
  ): Promise<Schemas["DownsampleReply"]> {
    const { errors, ...fields } = request;
    return this.#transport.json(postErrors("/downsample", errors, fields));
  }

  /** One step of a race, from lists of the known cells or a matrix with `NOT_EVALUATED` ones. */
  race(request: RaceOptions & ({ errors: Errors } | Cells)): Promise<Schemas["RaceReply"]> {
    return step(this.#transport, request);
  }

  /** A whole race. `budget` counts the cells that `measure` is asked for, and none is twice. */
  best(measure: Measure, options: BestOptions): Promise<Schemas["RaceReply"]> {
    return best(this.#transport, measure, options);
  }

  /** The built-in problems. */
  problems(): Promise<Schemas["Problem"][]> {
    return this.#transport.all("/problems");
  }

  /** Resolves once the server can take work. */
  health(): Promise<Schemas["Health"]> {
    return this.#transport.json({ method: "GET", path: "/health" });
  }
}
