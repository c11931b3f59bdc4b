import { createParser, type EventSourceMessage } from "eventsource-parser";

import type { Transport } from "./transport.js";

/** Endless server-sent events. A stream that ends or breaks is taken up after its last id. */
export async function* follow(
  transport: Transport,
  path: string,
  lastId: string | undefined,
  signal?: AbortSignal,
): AsyncGenerator<EventSourceMessage> {
  let backoff = transport.backoff(signal);
  for (;;) {
    const headers: Record<string, string> = { Accept: "text/event-stream" };
    if (lastId !== undefined) headers["Last-Event-ID"] = lastId;
    const response = await transport.stream({ method: "GET", path, headers, signal }, backoff);

    const arrived: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (message) => arrived.push(message) });
    const decoder = new TextDecoder();
    let fault: unknown = new Error("the event stream ended early");
    try {
      for await (const chunk of response.body ?? []) {
        parser.feed(decoder.decode(chunk, { stream: true }));
        for (const message of arrived.splice(0)) {
          signal?.throwIfAborted();
          lastId = message.id ?? lastId;
          yield message;
        }
        // A keep-alive comment, too, shows that the server is back.
        if (response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
          backoff = transport.backoff(signal);
        }
      }
    } catch (error) {
      signal?.throwIfAborted();
      fault = error;
    }
    if (!(await backoff.pause())) throw transport.unreachable(fault);
  }
}
