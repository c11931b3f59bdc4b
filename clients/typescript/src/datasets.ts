import type { Call } from "./calls.js";
import type { operations } from "./schema.js";
import type { Transport } from "./transport.js";
import type { Schemas } from "./wire.js";

type Info = Schemas["DatasetInfo"];

export type UploadOptions = Omit<
  operations["create_dataset"]["requestBody"]["content"]["multipart/form-data"],
  "file"
> & {
  /** The data set's name: a `File`'s own by default. */
  name?: string;
};

const pathOf = (id: string) => `/datasets/${encodeURIComponent(id)}`;

/** `client.datasets`: tables uploaded once, for any number of runs and studies. */
export class Datasets {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Upload the content of a CSV, TSV, xlsx or Parquet file. A string is content, not a path. */
  async create(content: Blob | Uint8Array | string, options: UploadOptions = {}): Promise<Info> {
    return this.#transport.json(await upload("/datasets", content, options));
  }

  get(id: string): Promise<Info> {
    return this.#transport.json({ method: "GET", path: pathOf(id) });
  }

  /** All data sets, newest first. */
  list(): Promise<Info[]> {
    return this.#transport.all("/datasets");
  }

  delete(id: string): Promise<void> {
    return this.#transport.json({ method: "DELETE", path: pathOf(id) });
  }
}

/** A multipart call, which acts once. */
async function upload(
  path: string,
  content: Blob | Uint8Array | string,
  { name, ...fields }: UploadOptions,
): Promise<Call> {
  const form = new FormData();
  const file = content instanceof Blob ? content : new Blob([content]);
  form.append("file", file, name ?? ("name" in file ? String(file.name) : "table"));
  for (const [field, values] of Object.entries(fields)) {
    for (const value of [values ?? []].flat()) form.append(field, String(value));
  }
  const encoded = new Response(form);
  const headers = {
    "Content-Type": encoded.headers.get("Content-Type")!,
    "Idempotency-Key": crypto.randomUUID(),
  };
  return { method: "POST", path, headers, body: new Uint8Array(await encoded.arrayBuffer()) };
}
