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
const residuals = (wave: Wave, cases: number[]) =>
  cases.map((index) => height(wave, times[index]) - targets[index]);

let population = Array.from({ length: POPULATION_SIZE }, () => TRUTH.map(() => 8 * random()));
const anyone = () => population[Math.floor(random() * POPULATION_SIZE)];

const session = await new Client(process.argv[2]).sessions.create({
  n_cases: allCases.length,
  transform: "squared",
  seed: 1,
});
const measuring = (waves: Wave[]) => (members: number[], cases: number[]) =>
  members.map((member) => residuals(waves[member], cases));

let fitness = population.map(() => Infinity);
for (let generation = 0; generation < 150; generation++) {
  const trials = population.map((wave) => {
    const [base, to, from] = [anyone(), anyone(), anyone()];
    return wave.map((own, i) => (random() < 0.9 ? base[i] + 0.6 * (to[i] - from[i]) : own));
  });
  const cases = await session.cases(generation);
  const told = trials.map((trial) => residuals(trial, cases));
  const theirs = await session.tell(generation, told, measuring(trials));
  // A survivor keeps its fitness, which can be compared with that of a later generation.
  population = population.map((wave, at) => (theirs[at] < fitness[at] ? trials[at] : wave));
  fitness = fitness.map((own, at) => Math.min(own, theirs[at]));
  if (generation % 10 === 0) console.log(`generation ${generation}:`, Math.min(...fitness));
}
const race = await session.best(measuring(population), { n_members: POPULATION_SIZE, budget: 3000 });
const best = population[race.best];
await session.delete();

console.log("amplitude, decay and frequency:", ...best);
console.log(
  "error on clean data:",
  mean(times.map((t) => (height(best, t) - height(TRUTH, t)) ** 2)),
);
