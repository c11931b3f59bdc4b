// Prints a session's subsets, with nothing but fetch and the types that openapi-typescript wrote.

import type { components } from "./schema.js";

type Schemas = components["schemas"];

async function post<Body, Reply>(path: string, body: Body): Promise<Reply> {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify(body) };
  return (await fetch(process.argv[2] + path, request)).json() as Promise<Reply>;
}

const session = await post<Schemas["SessionRequest"], Schemas["SessionInfo"]>("/sessions", {
  n_cases: 40,
  population_size: 300,
  seed: 2 ** 40,
});
let due = session.next_refresh;
for (let generation = 0; generation < 12; generation++) {
  const call: Schemas["SessionDownsampleRequest"] = { generation };
  if (generation === due?.generation) {
    call.errors = due.parents.map((parent) =>
      Array.from({ length: 40 }, (_, each) => (((parent + 1) * each) % 17) / 4),
    );
  }
  const path = `/sessions/${session.id}/downsample`;
  const reply = await post<typeof call, Schemas["SessionDownsampleReply"]>(path, call);
  console.log(JSON.stringify(reply.subsets[0]?.cases));
  due = reply.next_refresh;
}
