import { type Call, postOnce } from "./calls.js";
import { untilEnded } from "./polling.js";
import type { operations } from "./schema.js";
import type { Transport } from "./transport.js";
import type { Schemas } from "./wire.js";

type Info = Schemas["StudyInfo"];

const pathOf = (id: string) => `/studies/${encodeURIComponent(id)}`;

/** Every method on every problem. Methods that return the study bring `info` up to date. */
export class Study {
  readonly #transport: Transport;

  constructor(
    transport: Transport,
    /** The study as of the latest reply about it. */
    public info: Info,
  ) {
    this.#transport = transport;
  }

  get id(): string {
    return this.info.id;
  }

  /** Wait until all its runs have ended, however they end. `signal` leaves the study going. */
  async wait({ signal }: { signal?: AbortSignal } = {}): Promise<this> {
    const call: Call = { method: "GET", path: pathOf(this.id), signal };
    const poll = { ...call, query: { tables: false } };
    await untilEnded(async () => (await this.#update(poll)).info.status, signal);
    return this.#update(call);
  }

  /** A row for each run, or the statistics, as the text of a file. */
  export(query: operations["export_study"]["parameters"]["query"]): Promise<string> {
    return this.#transport.text({ method: "GET", path: `${pathOf(this.id)}/export`, query });
  }

  /** A self-contained HTML page, with the tables and the figures. */
  report(): Promise<string> {
    return this.#transport.text({ method: "GET", path: `${pathOf(this.id)}/report` });
  }

  reload(): Promise<this> {
    return this.#update({ method: "GET", path: pathOf(this.id) });
  }

  pause(): Promise<this> {
    return this.#update({ method: "POST", path: `${pathOf(this.id)}/pause` });
  }

  resume(): Promise<this> {
    return this.#update({ method: "POST", path: `${pathOf(this.id)}/resume` });
  }

  /** End it for good. The runs that have ended stay in its tables. */
  cancel(): Promise<this> {
    return this.#update({ method: "POST", path: `${pathOf(this.id)}/cancel` });
  }

  /** Forget it, with all its runs. */
  delete(): Promise<void> {
    return this.#transport.json({ method: "DELETE", path: pathOf(this.id) });
  }

  async #update(call: Call): Promise<this> {
    this.info = await this.#transport.json(call);
    return this;
  }
}

/** `client.studies`. */
export class Studies {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async create(request: Schemas["StudyRequest"]): Promise<Study> {
    return new Study(this.#transport, await this.#transport.json(postOnce("/studies", request)));
  }

  async get(id: string): Promise<Study> {
    const call: Call = { method: "GET", path: pathOf(id) };
    return new Study(this.#transport, await this.#transport.json(call));
  }

  /** Newest first, and without their tables. */
  async list(filters: { name?: string } = {}): Promise<Study[]> {
    const infos = await this.#transport.all<Info>("/studies", filters);
    return infos.map((info) => new Study(this.#transport, info));
  }
}
