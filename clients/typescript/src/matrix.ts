import { type Call, post } from "./calls.js";

/** In place of a value: the member was not evaluated on this case. */
export const NOT_EVALUATED = Symbol("not evaluated");

/** null, NaN and infinities are failures. */
export type Value = number | boolean | null | typeof NOT_EVALUATED;

/** One row per individual, as arrays or typed arrays. */
export type Errors = readonly ArrayLike<Value>[];

// Under this many values JSON is as quick, and easier to read in a proxy's log.
const LEAST_NPY_VALUES = 200;
const NOT_EVALUATED_BITS = 0x7ff8_0000_0000_4e45n; // That NaN, in a `.npy` body.
const NPY_HEADER_BYTES = 128;

/** A call that carries a matrix: as `.npy` if it is large, and otherwise as JSON. */
export function postErrors(path: string, errors: Errors | null | undefined, fields: object): Call {
  const { cases, ...others } = fields as { cases?: number[] };
  const body = errors && !Object.values(others).some(Array.isArray) && asNpy(errors);
  if (body) {
    const headers = { "Content-Type": "application/x-npy" };
    return { method: "POST", path, query: { ...others, cases: cases?.join() }, headers, body };
  }
  return post(path, { ...fields, errors: errors?.map(asJsonRow), ...maskOf(errors ?? []) });
}

/** A call that carries a matrix of errors, or one fitness for each member. */
export function postTold(path: string, told: Errors | ArrayLike<Value>, fields: object): Call {
  if (told[0] && typeof told[0] === "object") {
    return postErrors(path, told as Errors, fields);
  }
  const fitness = told as ArrayLike<Value>;
  return post(path, { ...fields, fitness: asJsonRow(fitness), ...maskOf([fitness]) });
}

function maskOf(errors: Errors): { not_evaluated?: boolean[][] } {
  const mask = errors.map((row) => Array.from(row ?? [], (value) => value === NOT_EVALUATED));
  return mask.some((row) => row.includes(true)) ? { not_evaluated: mask } : {};
}

export function asJsonRow(row: ArrayLike<Value>): unknown {
  if (typeof row?.length !== "number") return row;
  return Array.from(row, (value) =>
    typeof value === "number" && !Number.isFinite(value) ? null : value,
  );
}

/** Nothing for a small matrix, nor for a faulty one: sent as JSON, the server names its fault. */
function asNpy(errors: Errors): Uint8Array | undefined {
  const width = errors[0]?.length ?? 0;
  if (errors.length * width < LEAST_NPY_VALUES) return undefined;

  const file = new Uint8Array(NPY_HEADER_BYTES + 8 * errors.length * width);
  const header = `{'descr': '<f8', 'fortran_order': False, 'shape': (${errors.length}, ${width})}`;
  const text = new TextEncoder();
  const preamble = [0x93, ...text.encode("NUMPY"), 1, 0, NPY_HEADER_BYTES - 10, 0];
  file.set([...preamble, ...text.encode(`${header.padEnd(NPY_HEADER_BYTES - 11)}\n`)]);

  const values = new DataView(file.buffer, NPY_HEADER_BYTES);
  for (const [index, row] of errors.entries()) {
    if (row?.length !== width) return undefined;
    for (let column = 0; column < width; column++) {
      const value = row[column] ?? NaN;
      const place = 8 * (index * width + column);
      if (typeof value === "number") values.setFloat64(place, value, true);
      else if (value === NOT_EVALUATED) values.setBigUint64(place, NOT_EVALUATED_BITS, true);
      else return undefined;
    }
  }
  return file;
}
