// Needs a server with a slot at ROIDS_URL that takes ROIDS_API_KEY. pytest starts one, and runs
// this file from tests/contract/test_typescript.py.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";

import * as roids from "roids-client";

const url = process.env.ROIDS_URL ?? assert.fail("Set ROIDS_URL, or run this through pytest.");
const client = new roids.Client(url);

type Fault = (real: Response) => Response | Promise<Response>;

/** A client on whose link each fault replaces one reply, after the server has acted. */
function overLink(faults: Fault[] = [], options: roids.ClientOptions = {}) {
  const sent: Headers[] = [];
  const link: typeof fetch = async (target, request) => {
    sent.push(new Headers(request?.headers));
    const real = await fetch(target, request);
    return faults.shift()?.(real) ?? real;
  };
  return { linked: new roids.Client(url, { ...options, fetch: link }), sent, faults };
}

const lost: Fault = () => Promise.reject(new TypeError("connection reset"));
const busy: Fault = () => new Response("restarting", { status: 503 });
const range = (length: number) => Array.from({ length }, (_, index) => index);
const errorsOf = (parents: number[]) =>
  parents.map((parent) =>
    Float64Array.from(range(60), (each) => Math.abs(Math.sin(parent * each + 1))),
  );
const shape = { n_cases: 60, population_size: 300, seed: 7 };
const shortRun = { data: { problem: "friedman1" }, gp: { population_size: 20, generations: 12 } };
const longRun = { ...shortRun, gp: { population_size: 20, generations: 1_000_000 } };

test("the test vectors get their replies, as JSON and as .npy", async () => {
  const file = new URL("../../../../tests/contract/vectors.json", import.meta.url);
  const { linked, sent } = overLink();
  for (const { request, reply } of JSON.parse(readFileSync(file, "utf8")).downsample) {
    if (reply.code) {
      await assert.rejects(linked.downsample(request), { code: reply.code });
    } else {
      const { subsets, excluded } = await linked.downsample(request);
      const picks = subsets.map(({ generation, cases }) => ({ generation, cases }));
      assert.deepEqual([picks, excluded], [reply.subsets, reply.excluded]);
    }
  }
  const types = new Set(sent.map((headers) => headers.get("Content-Type")));
  assert.deepEqual(types, new Set(["application/json", "application/x-npy"]));
});

test("a failure counts as one in a matrix of any size, and a ragged row is named", async () => {
  for (const width of [5, 2000]) {
    for (const failure of [null, NaN, Infinity]) {
      const { excluded } = await client.downsample({
        errors: [[failure, ...range(width - 1)]],
        outlier_rate: 1 / width,
      });
      assert.deepEqual(excluded, [0]);
    }
    await assert.rejects(client.downsample({ errors: [range(width), [1]] }), /row 1/);
  }
});

test("500 generations take 50 calls, and give the stateless subsets", async () => {
  const { linked, sent } = overLink();
  const session = await linked.sessions.create(shape);
  const asked: number[][] = [];
  const served = [];
  for (const generation of range(500)) {
    served.push(
      await session.cases(generation, async (parents) => (asked.push(parents), errorsOf(parents))),
    );
  }
  assert.deepEqual([asked.length, sent.length - 1], [50, 50]);
  const { subsets } = await client.downsample({
    errors: errorsOf(asked[49]!),
    seed: 7,
    generation: 490,
    count: 10,
  });
  assert.deepEqual(
    served.slice(490),
    subsets.map((subset) => subset.cases),
  );
  assert.equal((await session.caseCounts()).generations, 500);
});

test("an adaptive session takes at most two calls a generation, and finds an outlier", async () => {
  const { linked, sent } = overLink();
  const session = await linked.sessions.create({
    ...shape,
    method: "adaptive",
    transform: "squared",
  });
  const measure = (members: number[], cases: number[]) =>
    members.map((member) =>
      cases.map((each) => {
        if (member === 7) return roids.NOT_EVALUATED;
        return (1 + member / 300) * Math.sin(each / 20) + (each === 33 ? 50 : 0);
      }),
    );
  for (const generation of range(20)) {
    const cases = await session.cases(generation);
    const told = generation % 2 ? measure(range(300), cases) : Float64Array.from(range(300));
    await session.tell(generation, told, measure);
  }
  assert.ok(sent.length <= 2 + 20 + 10);
  assert.deepEqual((await session.findings()).wrong, [33]);
  assert.ok(Math.max(...(await (await session.grow(90)).cases(20))) >= 60);
});

test("a restarted client rewinds, and another handle follows", async () => {
  const session = await client.sessions.create(shape);
  const served = [];
  for (const generation of range(30)) served.push(await session.cases(generation, errorsOf));
  const restarted = await (await client.sessions.get(session.id)).rewind(10);
  assert.equal(restarted.info.next_refresh?.generation, 10);
  assert.deepEqual(await session.cases(10, errorsOf), served[10]);
  assert.equal((await restarted.reload()).info.latest_generation, 19);
});

test("refusals have types, and are not retried", async () => {
  const { linked, sent } = overLink();
  const session = await client.sessions.create(shape);
  await assert.rejects(session.downsample(0), (error) => {
    assert.ok(error instanceof roids.ErrorsRequiredError && error instanceof roids.ConflictError);
    assert.deepEqual(error.nextRefresh, session.info.next_refresh);
    return true;
  });
  await assert.rejects(linked.sessions.get("no/such"), roids.NotFoundError);
  await assert.rejects(linked.sessions.create({ ...shape, n_cases: 1e12 }), roids.LimitError);
  // @ts-expect-error: a misspelt setting does not compile either.
  await assert.rejects(linked.downsample({ errors: [[1]], rat: 1 }), roids.InvalidRequestError);
  await assert.rejects(linked.downsample({ errors: [[1]], rate: NaN }), /rate is NaN/);
  assert.equal(sent.length, 3);
  const stranger = new roids.Client(url, { apiKey: "not the key" });
  await assert.rejects(stranger.sessions.list(), roids.AccessDeniedError);
});

test("a create or a delete whose reply is lost acts once", async () => {
  const { linked, faults } = overLink([lost, busy]);
  const named = async () =>
    (await client.sessions.list()).filter((each) => each.info.name === "lost");
  const session = await linked.sessions.create({ ...shape, name: "lost" });
  assert.deepEqual(
    (await named()).map((each) => each.id),
    [session.id],
  );
  faults.push(lost);
  await session.delete();
  assert.deepEqual(await named(), []);
});

test("retries end with an error that names the server, or with the last refusal", async () => {
  const { linked } = overLink(Array(100).fill(lost), { retrySeconds: 0.2 });
  await assert.rejects(linked.health(), { name: "ServerUnreachableError", message: RegExp(url) });
  const muchLater = () => new Response("", { status: 429, headers: { "Retry-After": "3600" } });
  await assert.rejects(overLink([muchLater]).linked.health(), roids.LimitError);
  const page = () => new Response("<h1>Log in</h1>");
  await assert.rejects(overLink([page]).linked.health(), { code: "unexpected_reply" });
});

test("a reply that never comes times out", async () => {
  const silent: typeof fetch = (_, request) =>
    new Promise((_, reject) =>
      request!.signal!.addEventListener("abort", () => reject(request!.signal!.reason)),
    );
  const impatient = new roids.Client(url, { fetch: silent, timeoutSeconds: 0.01, retrySeconds: 0 });
  await assert.rejects(impatient.health(), /timed out/);
});

test("a run finds a formula that predicts, and its history spans pages", async () => {
  const X = range(40).map((row) => [row / 10, Math.cos(row)]);
  const run = await client.runs.create({
    data: { X, y: X.map(([a, b]) => a! + b!) },
    preset: "paper",
    gp: { population_size: 100, generations: 1001, max_size: 10 },
    name: "sum",
    seed: 1,
  });
  assert.equal((await run.wait()).info.status, "succeeded");
  assert.ok(Math.abs((await run.predict([[2, 0.5]]))[0]! - 2.5) < 1e-6);
  assert.deepEqual(
    (await run.history()).map((record) => record.generation),
    range(1001),
  );
  assert.equal((await run.caseCounts()).generations, 1001);
  const [smallest] = await run.front();
  const size = smallest!.size;
  assert.equal(JSON.parse(await run.export({ format: "json", size })).nodes.length, size);
  const [[y], [lower], [upper]] = await run.predict([[2, 0.5]], { size, interval: 0.95 });
  assert.ok(lower! <= y! && y! <= upper!, `${size}: ${lower} ${y} ${upper}`);
  await assert.rejects(run.predict([[2, 0.5]], { size: 999 }), { code: "unknown_size" });
  assert.deepEqual(
    (await client.runs.list({ name: "sum" })).map((each) => each.id),
    [run.id],
  );
  assert.deepEqual(await client.runs.list({ id: [] }), []);
  assert.ok((await client.problems()).some((problem) => problem.name === "friedman1"));
});

test("a run is paused, resumed, cancelled and deleted, and a signal ends a wait", async () => {
  const run = await client.runs.create(longRun);
  assert.equal((await run.pause()).info.status, "paused");
  await assert.rejects(run.wait({ signal: AbortSignal.timeout(50) }), { name: "TimeoutError" });
  const after = run.info.generation;
  const events = run.events({ after, signal: AbortSignal.timeout(50) });
  await assert.rejects(events.next(), { name: "TimeoutError" });
  assert.notEqual((await run.resume()).info.status, "paused");
  await run.cancel();
  assert.equal((await (await client.runs.get(run.id)).wait()).info.status, "cancelled");
  await run.delete();
  await assert.rejects(run.events().next(), roids.NotFoundError);
});

test("events go on after the last whole one when the stream is cut", async () => {
  const cutInside =
    (id: number, breaks: boolean): Fault =>
    async (real) => {
      const text = await real.text();
      const part = new TextEncoder().encode(text.slice(0, text.indexOf(`"generation":${id},`)));
      async function* chunks() {
        yield part;
        if (breaks) throw new TypeError("connection reset");
      }
      return new Response(chunks(), { headers: real.headers });
    };
  const { linked, sent, faults } = overLink();
  const run = await linked.runs.create(shortRun);
  faults.push(cutInside(3, false), busy, cutInside(8, true));
  const records = [];
  for await (const record of run.events()) records.push(record);
  assert.deepEqual(
    sent.slice(1).map((headers) => headers.get("Last-Event-ID")),
    [null, "2", "2", "7"],
  );
  assert.deepEqual(records, await run.history());
  assert.equal(run.info.status, "succeeded");
  assert.equal((await run.events({ after: 9 }).next()).value?.generation, 10);
});

test("a failed run throws its reason", async () => {
  const { linked, faults } = overLink();
  const run = await linked.runs.create(shortRun);
  const failed = { ...run.info, status: "failed", error: { code: "worker_lost", detail: "Gone." } };
  faults.push(() => Response.json(failed));
  await assert.rejects(run.wait(), { name: "RunFailedError", code: "worker_lost" });
});

test("a table is uploaded once, fitted in a study, and deleted", async () => {
  const rows = range(30).map((row) => `${row},${row % 3},${2 * row},${row % 5}`);
  const content = ["dose,ward,effect,spare", ...rows].join("\n");
  const options = { name: "trial.csv", target: "effect", group: "ward", drop: ["spare"] };
  const dataset = await overLink([lost]).linked.datasets.create(content, options);
  assert.deepEqual([dataset.name, dataset.features, dataset.n_rows], ["trial.csv", ["dose"], 30]);
  assert.equal(dataset.group, "ward");
  assert.deepEqual(await client.datasets.list(), [await client.datasets.get(dataset.id)]);

  const study = await client.studies.create({
    problems: [{ dataset_id: dataset.id }],
    methods: ["rds", "ids"],
    repetitions: 2,
    preset: "paper",
    gp: { population_size: 20, generations: 3 },
    name: "from TypeScript",
  });
  assert.equal((await study.wait()).info.tables?.medians.length, 2);
  assert.equal((await study.export({ format: "runs_csv" })).trim().split("\n").length, 5);
  const listed = await client.studies.list({ name: "from TypeScript" });
  assert.deepEqual([listed[0]?.id], [study.id]);
  await study.delete();
  await client.datasets.delete(dataset.id);
  await assert.rejects(client.studies.get(study.id), roids.NotFoundError);
});

test("a proxy's refusal of a large body is about its size", async () => {
  const tooLarge: Fault = () => new Response("<html>413</html>", { status: 413 });
  await assert.rejects(overLink([tooLarge]).linked.health(), /client_max_body_size/);
});

test("the limit of Node's own fetch on waiting does not cut timeoutSeconds short", async () => {
  const { Agent, getGlobalDispatcher, setGlobalDispatcher } = await import("undici");
  const original = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ headersTimeout: 1 })); // In place of 300 s.
  let calls = 0;
  const slow = createServer((_, reply) => setTimeout(() => reply.end(`${++calls}`), 1500));
  await once(slow.listen(0, "127.0.0.1"), "listening");
  try {
    const address = `http://127.0.0.1:${(slow.address() as AddressInfo).port}`;
    await assert.rejects(fetch(address));
    assert.equal(await new roids.Client(address, { retrySeconds: 0 }).health(), 2);
  } finally {
    setGlobalDispatcher(original);
    slow.closeAllConnections();
    slow.close();
  }
});

test("a race asks for no cell twice, and known cells are free", async () => {
  const errorOf = (member: number, each: number) => Math.abs(member - 3) + (each % 7);
  const known = range(6).map((member) =>
    range(60).map((each) => (member ? roids.NOT_EVALUATED : errorOf(member, each))),
  );
  const asked: string[] = [];
  const measure: roids.Measure = (members, cases) =>
    members.map((member) => {
      asked.push(...cases.map((each) => `${member} ${each}`));
      return cases.map((each) => errorOf(member, each));
    });
  const result = await client.best(measure, { known, budget: 50 });
  assert.deepEqual([result.best, result.evaluations, result.measure], [3, 50, null]);
  assert.deepEqual([asked.length, new Set(asked).size], [50, 50]);
  assert.ok(!asked.some((cell) => cell.startsWith("0 ")));

  const byCase: roids.Measure = (members, cases) =>
    cases.map((each) => members.map((member) => errorOf(member - 1, each)));
  const shape = { n_members: 6, n_cases: 60, index_base: 1, budget: 50 };
  assert.equal((await client.best(byCase, { ...shape, layout: "cases_by_individuals" })).best, 4);
  await assert.rejects(client.best(byCase, shape), /measure must give 6 rows of 1 values/);
  await assert.rejects(client.race({ errors: known, budget: 61 }), { code: "budget_too_small" });
});

test("a tell gives fitness and names its cases, and a race goes on after an error", async () => {
  const session = await client.sessions.create({ n_cases: 30, rate: 1, costs: Array(30).fill(2) });
  const cases = await session.cases(0);
  const rows = range(20).map((member) => cases.map(() => (member ? member : null)));
  const fitness = await session.tell(0, rows, { part: "a" });
  assert.deepEqual([fitness[0], Math.round(1000 * fitness[7]!)], [Infinity, 7000]);
  await session.tell(0, rows, { part: "b" });
  assert.equal((await session.findings()).evaluations, 2 * 20 * 30);
  await assert.rejects(session.tell(0, rows, { cases: [...cases].reverse() }), {
    code: "cases_mismatch",
  });

  let calls = 0;
  const measure = (members: number[], on: number[]) => {
    if (++calls === 2) throw new Error("away");
    return members.map((member) => on.map((each) => each % 5 < member));
  };
  const options = { n_members: 4, budget: 40, direction: "maximize" as const };
  const { known } = await session.best(measure, options).catch((error) => error);
  const race = await session.best(measure, { ...options, known });
  assert.deepEqual([known.values.length, race.cost, race.evaluations], [4, 40, 20]);
});
