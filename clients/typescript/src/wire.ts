import type { components } from "./schema.js";

/** Every request and reply body by name, as generated from the OpenAPI document. */
export type Schemas = components["schemas"];
