// These helpers build what a scripted model or service answers with.

/** A scripted model gives this reply. `args` that are a string are sent as they are, even if broken. */
export interface ScriptedReply {
  text?: string;
  calls?: { name: string; args?: unknown; id?: string }[];
  finish?: string;
  outputTokens?: number;
}

export interface Chunk {
  choices: { delta: object; finish_reason: string | null }[];
}

export interface LiveReply {
  response: Response;
  write(text: string): void;
  say(content: string): void;
  /** Closes the stream with no finish reason, as a dropped connection does. */
  cut(): void;
  end(): void;
}

export const call = (name: string, args: unknown = {}, id?: string): ScriptedReply => ({
  calls: [{ name, args, id }],
});
export const never = (): Promise<never> => new Promise(() => {});
export const chunk = (delta: object, finish_reason: string | null = null): Chunk => ({
  choices: [{ delta, finish_reason }],
});

const frame = (data: unknown): string =>
  `data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;
const SSE = { headers: { "content-type": "text/event-stream" } };

export const sse = (...chunks: unknown[]): Response =>
  new Response(chunks.map(frame).join(""), SSE);

/** Returns a reply that a test writes piece by piece. */
export function liveReply(): LiveReply {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  const write = (text: string): void =>
    void writer.write(new TextEncoder().encode(text)).catch(() => {});
  return {
    response: new Response(readable, SSE),
    write,
    say: (content) => write(frame(chunk({ content }))),
    cut: () => void writer.close().catch(() => {}),
    end() {
      write(frame(chunk({}, "stop")) + frame("[DONE]"));
      this.cut();
    },
  };
}

/** Makes an error for a script. It is a function, because a Response can be read only once. */
export const status =
  (code: number, body: unknown = {}, headers: Record<string, string> = {}) =>
  (): Response =>
    Response.json(body, { status: code, headers });
