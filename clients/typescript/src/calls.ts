/** One call to the server, as it is sent on every attempt. */
export interface Call {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  path: string;
  query?: object;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  signal?: AbortSignal;
}

export function post(path: string, fields: object): Call {
  const headers = { "Content-Type": "application/json" };
  return { method: "POST", path, headers, body: JSON.stringify(fields, finiteOnly) };
}

/** A call that the server acts on once, however often it is retried. */
export function postOnce(path: string, fields: object): Call {
  const call = post(path, fields);
  return { ...call, headers: { ...call.headers, "Idempotency-Key": crypto.randomUUID() } };
}

/** JSON would turn NaN into null, and null in a setting means its default. */
function finiteOnly(name: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) {
    const place = /^\d+$/.test(name) ? `The element at ${name} of a list` : name;
    throw new RangeError(`${place} is ${value}. Give a finite number.`);
  }
  return value;
}
