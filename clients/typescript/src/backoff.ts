const FIRST_DELAY_MS = 50;
const LONGEST_DELAY_MS = 2000;

/** The pauses between the attempts at one call, within a budget that starts at its first failure. */
export class Backoff {
  #deadline: number | undefined;
  #delay = FIRST_DELAY_MS;

  constructor(
    private readonly seconds: number,
    private readonly signal?: AbortSignal,
  ) {}

  get hasPaused(): boolean {
    return this.#deadline !== undefined;
  }

  /** Waits for the next attempt. False, at once, if that would overrun the budget. */
  async pause(leastSeconds = 0): Promise<boolean> {
    this.#deadline ??= performance.now() + 1000 * this.seconds;
    // Math.random may have been replaced by the caller's own, seeded, generator.
    const jitter = 0.5 + crypto.getRandomValues(new Uint8Array(1))[0]! / 512;
    const delay = Math.max(1000 * leastSeconds, this.#delay * jitter);
    this.#delay = Math.min(2 * this.#delay, LONGEST_DELAY_MS);
    if (performance.now() + delay >= this.#deadline) return false;
    await sleep(delay, this.signal);
    return true;
  }
}

/** Rejects with the signal's reason if it aborts. */
export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, milliseconds);
    signal?.addEventListener("abort", abort, { once: true });
  });
}
