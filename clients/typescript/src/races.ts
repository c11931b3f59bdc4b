import { post } from "./calls.js";
import { asJsonRow, type Errors, NOT_EVALUATED, postErrors, type Value } from "./matrix.js";
import type { Measure } from "./sessions.js";
import type { Transport } from "./transport.js";
import type { Schemas } from "./wire.js";

type Reply = Schemas["RaceReply"];

export type RaceOptions = Omit<
  Schemas["RaceRequest"],
  "errors" | "not_evaluated" | "members" | "cases" | "values"
>;

/** The known cells as three lists. An error from `measure` gets them as its `known`. */
export type Cells = { members: number[]; cases: number[]; values: Value[] };

/** A matrix as `known` can stand for `n_members` and `n_cases`. A `seed` is drawn if there is none. */
export type BestOptions = RaceOptions & { known?: Errors | Cells };

/** One step. The cells go as a row each, or as lists where `.npy` can't hold them. */
export function step(
  transport: Transport,
  request: RaceOptions & Partial<Cells> & { errors?: Errors },
): Promise<Reply> {
  const { errors, members, cases, values, ...options } = request;
  if (errors || !members?.length || !options.n_members || members.length !== values?.length) {
    const lists = { members, cases, values: values && asJsonRow(values) };
    if (!errors) return transport.json(post("/race", { ...options, ...lists }));
    const { n_members: _, ...others } = options; // With it, rows would be read as cells.
    return transport.json(postErrors("/race", errors, { ...others, ...lists }));
  }
  const rows = members.map((member, at): Value[] => [
    member,
    cases?.[at] ?? null,
    numeric(values[at]),
  ]);
  return transport.json(
    postErrors("/race", rows, values.every(isPass) ? bounded(options) : options),
  );
}

/** A race's loop, which keeps the known cells on this side. */
export async function best(
  transport: Transport,
  measure: Measure,
  { known, ...options }: BestOptions,
): Promise<Reply> {
  const laidOut = <T>(members: T, cases: T): [T, T] =>
    options.layout === "cases_by_individuals" ? [cases, members] : [members, cases];
  const cells: Cells = { members: [], cases: [], values: [] };
  const add = (block: Errors, rows: number[], columns: number[], gap: Value) => {
    for (const [i, row] of rows.entries()) {
      for (const [j, column] of columns.entries()) {
        const value = block[i]![j] === NOT_EVALUATED ? gap : (block[i]![j] ?? null);
        if (value === NOT_EVALUATED) continue;
        const [member, on] = laidOut(row, column);
        cells.members.push(member);
        cells.cases.push(on);
        cells.values.push(value);
      }
    }
  };
  if (known && "members" in known) {
    for (const name of ["members", "cases", "values"] as const)
      cells[name] = [...known[name]] as [];
  } else if (known) {
    const stated = laidOut(options.n_members, options.n_cases);
    const [height, width] = [stated[0] ?? known.length, stated[1] ?? known[0]?.length ?? 0];
    const upTo = (length: number) =>
      Array.from({ length }, (_, i) => i + (options.index_base ?? 0));
    add(checked(known, height, width, "known"), upTo(height), upTo(width), NOT_EVALUATED);
    [options.n_members, options.n_cases] = laidOut(height, width);
  }
  if (!options.n_members || !options.n_cases) {
    throw new TypeError("Give n_members and n_cases, or known.");
  }
  options.seed ??= Math.floor(Math.random() * 2 ** 31);
  const free = cells.values.length
    ? await step(transport, { ...options, ...cells, budget: null })
    : { evaluations: 0, cost: 0 };
  if (typeof options.budget === "number") options.budget += free.cost;
  for (;;) {
    const reply = await step(transport, { ...options, ...cells });
    if (!reply.measure) {
      const evaluations = reply.evaluations - free.evaluations;
      return { ...reply, evaluations, cost: reply.cost - free.cost };
    }
    const { members, cases } = reply.measure;
    const [rows, columns] = laidOut([...members], [...cases]);
    try {
      const block = checked(await measure(members, cases), rows.length, columns.length, "measure");
      add(block, rows, columns, null); // A cell without a value failed, and is not asked for again.
    } catch (error) {
      throw error instanceof Object ? Object.assign(error, { known: cells }) : error;
    }
  }
}

const isPass = (value: Value) => value === null || typeof value === "boolean";
const numeric = (value?: Value): Value =>
  typeof value === "boolean" ? Number(value) : (value ?? null);
const bounded = (options: RaceOptions) => ({
  ...options,
  lowest: options.lowest ?? 0,
  highest: options.highest ?? 1,
});

function checked(values: Errors, height: number, width: number, name: string): Errors {
  if (values?.length !== height || values.some((row) => row?.length !== width)) {
    throw new TypeError(`${name} must give ${height} rows of ${width} values.`);
  }
  return values;
}
