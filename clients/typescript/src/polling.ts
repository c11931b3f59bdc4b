import { sleep } from "./backoff.js";
import type { Schemas } from "./wire.js";

type Status = Schemas["RunInfo"]["status"];

const ENDED = new Set<Status>(["succeeded", "failed", "cancelled"]);
const SHORTEST_POLL_MS = 30;
const LONGEST_POLL_MS = 1000;

/** Ask for the status of a run or a study until it has ended. */
export async function untilEnded(status: () => Promise<Status>, signal?: AbortSignal) {
  const start = performance.now();
  while (!ENDED.has(await status())) {
    // Polling at a tenth of the time waited adds at most a tenth to it.
    const tenth = (performance.now() - start) / 10;
    await sleep(Math.min(Math.max(SHORTEST_POLL_MS, tenth), LONGEST_POLL_MS), signal);
  }
}
