// The calls of timed.py through the TypeScript client: node timed.mjs URL

import { Client } from "../../clients/typescript/dist/index.js";

const SIZES = { small: [1000, 40, 20, 20, 100], large: [100_000, 500, 100, 200, 1000] };
const client = new Client(process.argv[2]);
const found = {};

function errorsOf(members, cases) {
  const row = (own) => Array.from({ length: cases }, () => own + Math.random());
  return Array.from({ length: members }, () => row(Math.random() / 5));
}

async function secondsOf(call) {
  await call();
  const taken = [];
  while (taken.length < 3 || taken.reduce((a, b) => a + b) < 0.3) {
    const started = performance.now();
    await call();
    taken.push((performance.now() - started) / 1000);
  }
  return taken.sort((a, b) => a - b)[taken.length >> 1];
}

for (const [size, [n_cases, members, picked, n_members, nRaced]] of Object.entries(SIZES)) {
  const [told, parents] = [errorsOf(members, picked), errorsOf(5, n_cases)];
  const raced = errorsOf(n_members, nRaced);
  const create = (settings) => client.sessions.create({ n_cases, seed: 1, ...settings });
  const [asking, telling] = [await create({ size: picked }), await create({ size: picked })];
  const refreshing = await create({ population_size: 500, outlier_rate: 0.05 });
  let [asked, generation, refresh, total] = [0, 0, 0, n_cases];
  const values = raced.flatMap((row) => row.slice(0, nRaced / 10));
  const known = {
    members: values.map((_, at) => Math.floor(at / (nRaced / 10))),
    cases: values.map((_, at) => at % (nRaced / 10)),
    values,
  };
  const race = { n_members, n_cases: nRaced, seed: 1 };
  const measure = (rows, cases) => rows.map((row) => cases.map((each) => raced[row][each]));
  const calls = {
    create: () => create({}),
    cases: () => asking.cases(asked++),
    tell: () => telling.tell(generation++, told),
    "a refresh": () => refreshing.downsample(10 * refresh++, { errors: parents }),
    findings: () => telling.findings(),
    case_counts: () => telling.caseCounts(),
    grow: () => asking.grow(++total),
    rewind: () => telling.rewind(5),
    downsample: () => client.downsample({ errors: parents }),
    race: () => client.race({ ...race, ...known, budget: 2 * values.length }),
    best: () => client.best(measure, { ...race, budget: values.length }),
  };
  for (const [name, call] of Object.entries(calls)) found[`${name}, ${size}`] = await secondsOf(call);
}
console.log(JSON.stringify(found));
