// Differential evolution fits a damped wave to data in which one target in twenty is wrong.
//
// Usage: npm ci --prefix ../../clients/typescript && npm ci && npm start [URL of a ROIDS server]

import { Client } from "roids-client";

type Wave = number[]; // Amplitude, decay and frequency.

const TRUTH: Wave = [3, 0.5, 4];
const POPULATION_SIZE = 60;

let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
const height = ([amplitude, decay, frequency]: Wave, t: number) =>
  amplitude * Math.exp(-decay * t) * Math.sin(frequency * t);

const allCases = Array.from({ length: 300 }, (_, index) => index);
const times = allCases.map((index) => index / 75);
const targets = times.map((t, index) => height(TRUTH, t) + (index % 20 === 0 ? 30 : 0));
const errors = (wave: Wave, cases: number[]) =>
  cases.map((index) => (height(wave, times[index]) - targets[index]) ** 2);

let population = Array.from({ length: POPULATION_SIZE }, () => TRUTH.map(() => 8 * random()));
const anyone = () => population[Math.floor(random() * POPULATION_SIZE)];

const session = await new Client(process.argv[2]).sessions.create({
  n_cases: allCases.length,
  population_size: POPULATION_SIZE,
  parent_rate: 0.1,
  seed: 1,
});
let best = population[0];
for (let generation = 0; generation < 80; generation++) {
  const cases = await session.cases(generation, (parents) =>
    parents.map((parent) => errors(population[parent], allCases)),
  );
  // Both rivals are scored on this subset: a fitness from an earlier one would not be comparable.
  const fitter = (a: Wave, b: Wave) => (mean(errors(b, cases)) < mean(errors(a, cases)) ? b : a);
  population = population.map((wave) => {
    const [base, to, from] = [anyone(), anyone(), anyone()];
    const trial = wave.map((own, i) => (random() < 0.9 ? base[i] + 0.6 * (to[i] - from[i]) : own));
    return fitter(wave, trial);
  });
  best = population.reduce(fitter);
  if (generation % 10 === 0) console.log(`generation ${generation}:`, mean(errors(best, cases)));
}
await session.delete();

console.log("amplitude, decay and frequency:", ...best);
console.log(
  "error on clean data:",
  mean(times.map((t) => (height(best, t) - height(TRUTH, t)) ** 2)),
);
