import { type Call, post, postOnce } from "./calls.js";
import { ErrorsRequiredError } from "./errors.js";
import { type Errors, postErrors, postTold, type Value } from "./matrix.js";
import { best, type BestOptions } from "./races.js";
import type { Transport } from "./transport.js";
import type { Schemas } from "./wire.js";

type Info = Schemas["SessionInfo"];
type Reply = Schemas["SessionDownsampleReply"];

/** Gives the errors of these members of the population on all cases. */
export type ErrorsOf = (parents: number[]) => Errors | Promise<Errors>;

/** Gives the errors of these members on these cases, a row for each member. */
export type Measure = (members: number[], cases: number[]) => Errors | Promise<Errors>;

type CasesOptions = { errorsOf?: ErrorsOf; size?: number };
type TellOptions = { measure?: Measure; part?: number | string; cases?: readonly number[] };
type Question = { errors?: Errors; count?: number; size?: number };

// `cases` and `tell` show no reply, and these say that the session is not doing its job.
const LOUD_WARNINGS = ["no_usable_errors", "cases_alike", "wild_individual", "errors_overdue"];

const ENOUGH_CASES = 256; // Of a subset, for the server to know it by.
const MOST_REMEMBERED = 10_000; // Generations.

const pathOf = (id: string) => `/sessions/${encodeURIComponent(id)}`;

/** A sampler on the server that follows a population. Await each call before the next. */
export class Session {
  readonly #transport: Transport;
  #fetched = new Map<number, number[]>();
  /** The caller's: later ones may be fetched already. */
  #nextGeneration?: number;
  /** Whether that one was offered or drawn ahead, to this object. */
  #isNextUnused = false;
  /** The first cases of the subsets that the caller got. */
  readonly #used = new Map<number, number[]>();
  readonly #warned = new Set<string>();

  constructor(
    transport: Transport,
    /** The session as of the latest reply about it. */
    public info: Info,
  ) {
    this.#transport = transport;
  }

  get id(): string {
    return this.info.id;
  }

  /**
   * The cases on which to evaluate this generation, and with `size` just so many. `errorsOf` is for
   * the paper's loop, which has no `tell`. It is called when a refresh is due. One request then
   * fetches every generation up to the next refresh, and all count as served.
   */
  async cases(generation: number, options?: ErrorsOf | CasesOptions): Promise<number[]> {
    const { errorsOf, size }: CasesOptions =
      typeof options === "function" ? { errorsOf: options } : (options ?? {});
    const isFetched = this.#fetched.has(generation);
    // The server has only offered the subset that the caller already has.
    if (size !== undefined && isFetched && generation < (this.#nextGeneration ?? 0)) {
      await this.#downsample(generation, {});
    }
    if (size !== undefined || !isFetched) {
      const { subsets, warnings } = await this.#fetch(generation, errorsOf, size);
      this.#fetched = new Map(subsets.map((subset) => [subset.generation, subset.cases]));
      this.#warn(warnings);
    }
    this.#use(generation, this.#fetched.get(generation)!);
    this.#isNextUnused ||= this.#fetched.has(this.#nextGeneration!);
    return [...this.#fetched.get(generation)!];
  }

  /**
   * Tell the session how some members did in a generation, also late or in parts: their errors on
   * its cases, or one fitness each. `roids` and `ids` need `measure`, and `adaptive` gains by it.
   * Gives each member's fitness, which can be compared across generations and parts. A member that
   * failed gets Infinity, or its negative if you maximize.
   */
  async tell(
    generation: number,
    told: Errors | ArrayLike<Value>,
    options?: Measure | TellOptions,
  ): Promise<number[]> {
    const { measure, part, cases }: TellOptions =
      typeof options === "function" ? { measure: options } : (options ?? {});
    const used = cases?.slice(0, ENOUGH_CASES) ?? this.#used.get(generation);
    const path = pathOf(this.id);
    const send = (call: Call) => this.#transport.json<Schemas["TellReply"]>(call);
    this.#fetched.clear();
    let reply = await send(postTold(`${path}/tell`, told, { generation, part, cases: used }));
    const fitness = reply.fitness.map((f) => (Math.abs(f) === Number.MAX_VALUE ? f * Infinity : f));
    this.#reach(generation);
    const latest = Math.max(this.info.latest_generation ?? 0, generation);
    this.info = { ...this.info, latest_generation: latest };
    if (reply.measure && measure) {
      const errors = await measure(reply.measure.members, reply.measure.cases);
      reply = await send(postErrors(`${path}/measurements`, errors, { generation }));
      this.info = { ...this.info, next_refresh: null }; // The next call for cases learns it.
    }
    this.#fetched.set(reply.next_subset.generation, reply.next_subset.cases);
    this.#isNextUnused ||= this.#fetched.has(this.#nextGeneration!);
    this.#warn(reply.warnings);
    return fitness;
  }

  /** `client.best` with the session's settings and costs, on the cases that it trusts. */
  async best(measure: Measure, options: BestOptions): Promise<Schemas["RaceReply"]> {
    const [{ wrong }, { costs, included }] = [await this.findings(), await this.caseCounts()];
    const { transform, direction, failure_threshold, layout, index_base, seed } =
      this.info.settings;
    const own = { transform, direction, failure_threshold, layout, index_base, seed, costs };
    const cases = { n_cases: included.length, excluded: wrong.length ? wrong : undefined };
    return best(this.#transport, measure, { ...own, ...cases, ...options } as BestOptions);
  }

  /** The cases that the session takes for wrong or hard, and the evaluations made. */
  findings(): Promise<Schemas["Findings"]> {
    return this.#transport.json({ method: "GET", path: `${pathOf(this.id)}/findings` });
  }

  /** Have `nCases` in all from the next generation on, with the new ones' labels and costs. */
  async grow(
    nCases: number,
    strata?: readonly unknown[],
    costs?: readonly number[],
  ): Promise<this> {
    const generation = this.#isNextUnused ? this.#nextGeneration : undefined;
    this.#fetched.clear();
    this.#isNextUnused = false;
    const body = { n_cases: nCases, strata, costs, generation };
    this.info = await this.#transport.json(post(`${pathOf(this.id)}/grow`, body));
    return this;
  }

  /** One request, with its whole reply: also the weights, the excluded cases and the warnings. */
  async downsample(generation: number, options: Question = {}): Promise<Reply> {
    const reply = await this.#downsample(generation, options);
    for (const subset of reply.subsets) this.#use(subset.generation, subset.cases);
    return reply;
  }

  async #downsample(
    generation: number,
    options: Question & { ahead?: boolean; will_tell?: boolean },
  ): Promise<Reply> {
    const { errors, ...fields } = options;
    const call = postErrors(`${pathOf(this.id)}/downsample`, errors, { ...fields, generation });
    const reply = await this.#transport.json<Reply>(call);
    const last = reply.subsets.at(-1)!.generation;
    // The reply about an earlier generation names a refresh that has since been made.
    if (last >= (this.info.latest_generation ?? 0)) {
      this.info = { ...this.info, latest_generation: last, next_refresh: reply.next_refresh };
    }
    return reply;
  }

  /** Forget this generation and all later ones, as after a restart from a checkpoint. */
  async rewind(generation: number): Promise<this> {
    this.#fetched.clear();
    for (const each of this.#used.keys()) if (each >= generation) this.#used.delete(each);
    this.info = await this.#transport.json(postOnce(`${pathOf(this.id)}/rewind`, { generation }));
    const following = Math.max(this.#nextGeneration ?? 0, (this.info.latest_generation ?? -1) + 1);
    this.#nextGeneration = Math.min(following, generation);
    this.#isNextUnused = this.#nextGeneration === generation;
    return this;
  }

  /** How often each case was picked, and how often excluded. */
  caseCounts(): Promise<Schemas["CaseCounts"]> {
    return this.#transport.json({ method: "GET", path: `${pathOf(this.id)}/cases` });
  }

  async reload(): Promise<this> {
    this.#fetched.clear();
    this.info = await this.#transport.json({ method: "GET", path: pathOf(this.id) });
    return this;
  }

  delete(): Promise<void> {
    return this.#transport.json({ method: "DELETE", path: pathOf(this.id) });
  }

  async #fetch(generation: number, errorsOf?: ErrorsOf, size?: number): Promise<Reply> {
    const fields = { size, ahead: Boolean(errorsOf), will_tell: !errorsOf };
    let due = this.info.next_refresh;
    if (!errorsOf || !due || generation < due.generation) {
      try {
        return await this.#downsample(generation, fields);
      } catch (error) {
        if (!errorsOf || !(error instanceof ErrorsRequiredError)) throw error;
        due = error.nextRefresh;
      }
    }
    return this.#downsample(generation, { errors: await errorsOf([...due.parents]), ...fields });
  }

  #use(generation: number, cases: number[]): void {
    this.#used.set(generation, cases.slice(0, ENOUGH_CASES));
    if (this.#used.size > MOST_REMEMBERED) this.#used.delete(this.#used.keys().next().value!);
    this.#reach(generation);
  }

  #reach(generation: number): void {
    if (generation < (this.#nextGeneration ?? 0)) return;
    this.#nextGeneration = generation + 1;
    this.#isNextUnused = false;
  }

  #warn(warnings: Reply["warnings"]): void {
    for (const { code, detail } of warnings) {
      if (LOUD_WARNINGS.includes(code) && !this.#warned.has(code)) console.warn(detail);
      this.#warned.add(code);
    }
  }
}

/** `client.sessions`. */
export class Sessions {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async create(request: Schemas["SessionRequest"]): Promise<Session> {
    const info = await this.#transport.json<Info>(postOnce("/sessions", request));
    for (const { detail } of info.warnings ?? []) console.warn(detail);
    return new Session(this.#transport, info);
  }

  async get(id: string): Promise<Session> {
    const info = await this.#transport.json<Info>({ method: "GET", path: pathOf(id) });
    return new Session(this.#transport, info);
  }

  /** All sessions, newest first. */
  async list(): Promise<Session[]> {
    const infos = await this.#transport.all<Info>("/sessions");
    return infos.map((info) => new Session(this.#transport, info));
  }
}
