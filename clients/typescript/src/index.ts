export { Client } from "./client.js";
export type { Datasets, UploadOptions } from "./datasets.js";
export {
  AccessDeniedError,
  ApiError,
  ClientError,
  ConflictError,
  ErrorsRequiredError,
  InvalidRequestError,
  LimitError,
  NotFoundError,
  RunFailedError,
  ServerUnreachableError,
} from "./errors.js";
export { type Errors, NOT_EVALUATED, type Value } from "./matrix.js";
export type { BestOptions, Cells, RaceOptions } from "./races.js";
export type { Run, RunFilters, Runs } from "./runs.js";
export type { ErrorsOf, Measure, Session, Sessions } from "./sessions.js";
export type { Studies, Study } from "./studies.js";
export type { ClientOptions } from "./transport.js";
export type { Schemas } from "./wire.js";
