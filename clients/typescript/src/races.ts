import { type Errors, NOT_EVALUATED, type Value } from "./matrix.js";
import type { Measure } from "./sessions.js";
import type { Schemas } from "./wire.js";

type Reply = Schemas["RaceReply"];

export type RaceOptions = Omit<Schemas["RaceRequest"], "errors" | "not_evaluated">;

/** `known` can stand for `n_members` and `n_cases`. A `seed` is drawn if there is none. */
export type BestOptions = RaceOptions & { n_members?: number; n_cases?: number; known?: Errors };

/** A race's loop, which keeps the known cells on this side. */
export async function best(
  step: (request: RaceOptions & { errors: Errors }) => Promise<Reply>,
  measure: Measure,
  { n_members, n_cases, known, ...options }: BestOptions,
): Promise<Reply> {
  const laidOut = <T>(members: T, cases: T): [T, T] =>
    options.layout === "cases_by_individuals" ? [cases, members] : [members, cases];
  const [height = known?.length, width = known?.[0]?.length] = laidOut(n_members, n_cases);
  if (height === undefined || width === undefined) {
    throw new TypeError("Give n_members and n_cases, or known.");
  }
  const errors = known
    ? checked(known, height, width, "known").map((row) => Array.from(row))
    : Array.from({ length: height }, () => Array<Value>(width).fill(NOT_EVALUATED));
  const nKnown = errors.flat().filter((value) => value !== NOT_EVALUATED).length;
  if (typeof options.budget === "number") options.budget += nKnown;
  options.seed ??= Math.floor(Math.random() * 2 ** 31);
  const base = options.index_base ?? 0;
  for (;;) {
    const reply = await step({ ...options, errors });
    if (!reply.measure) return { ...reply, evaluations: reply.evaluations - nKnown };
    const { members, cases } = reply.measure;
    const [rows, columns] = laidOut([...members], [...cases]);
    const values = checked(await measure(members, cases), rows.length, columns.length, "measure");
    for (const [i, row] of rows.entries()) {
      for (const [j, column] of columns.entries()) {
        // A cell that was asked for and has no value failed. It is not asked for again.
        const value = values[i]![j] ?? null;
        errors[row - base]![column - base] = value === NOT_EVALUATED ? null : value;
      }
    }
  }
}

function checked(values: Errors, height: number, width: number, name: string): Errors {
  if (values?.length !== height || values.some((row) => row?.length !== width)) {
    throw new TypeError(`${name} must give ${height} rows of ${width} values.`);
  }
  return values;
}
